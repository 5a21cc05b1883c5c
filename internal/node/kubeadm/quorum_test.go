package kubeadm

import (
	"strings"
	"testing"
)

func TestMayRestart(t *testing.T) {
	// The first member restarts. A member in upper case is down, and "l" is a learner.
	for members, allowed := range map[string]bool{
		"a": true, "a b": true, "a b c": true, "a b C": false, "a b c L": true, "a b C l": false,
		"a b c d E": true, "a b c D E": false, "a b c D": false,
	} {
		var list []etcdMember
		for name := range strings.FieldsSeq(members) {
			list = append(list, etcdMember{Name: name, IsLearner: strings.EqualFold(name, "l")})
		}
		err := mayRestart("a", list, func(member etcdMember) bool { return member.Name == strings.ToLower(member.Name) })
		if (err == nil) != allowed {
			t.Errorf("with %s: got %v, want allowed %v", members, err, allowed)
		}
	}
}
