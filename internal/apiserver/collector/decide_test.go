package collector

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// parse reads a Secret as its name followed by words: "deleting", "<owner",
// "<<owner" for one that it blocks, "?owner" for one of an unknown kind, and finalizers.
func parse(text string) object {
	words := strings.Fields(text)
	o := object{ObjectMeta: &metav1.ObjectMeta{Name: words[0], UID: types.UID(words[0]), Namespace: "default"}, resource: builtIn[1]}
	for _, word := range words[1:] {
		owner := strings.TrimLeft(word, "<?")
		ref := metav1.OwnerReference{APIVersion: "v1", Kind: "Secret", Name: owner, UID: types.UID(owner), BlockOwnerDeletion: new(strings.HasPrefix(word, "<<"))}
		switch {
		case word == "deleting":
			o.DeletionTimestamp = new(metav1.Now())
		case word[0] == '?':
			ref.Kind = "Pod"
			fallthrough
		case word[0] == '<':
			o.OwnerReferences = append(o.OwnerReferences, ref)
		default:
			o.Finalizers = append(o.Finalizers, word)
		}
	}
	return o
}

func describe(a action) string {
	if a.propagation != "" {
		return fmt.Sprintf("delete %s %s", a.Name, a.propagation)
	}
	words := []string{"set", a.Name}
	for _, ref := range a.owners {
		words = append(words, "<"+ref.Name)
	}
	return strings.Join(append(words, a.finalizers...), " ")
}

func TestDecide(t *testing.T) {
	for _, test := range []struct{ name, objects, want string }{
		{"a living owner", "a, b <a", ""},
		{"an owner held by a finalizer", "a deleting hold, b <a", ""},
		{"a gone owner", "b <a", "delete b Background"},
		{"one of two owners gone", "a, c <a <b", "set c <a"},
		{"an owner that cannot be looked up", "c ?a <b", "set c <a"},
		{"a dependent's own policy", "b <a orphan", "delete b Orphan"},
		{"a policy on a living object", "a orphan, b <a", ""},
		{"orphaning strips references first", "a deleting orphan, b <a, c deleting hold <a", "set b, set c hold"},
		{"orphaning outweighs a gone owner", "a deleting orphan, c <a <b", "set c"},
		{"orphaning done", "a deleting orphan hold", "set a hold"},
		{"foreground passes down", "a deleting foregroundDeletion, b <<a, c <<b", "delete b Foreground"},
		{"foreground waits for a blocker", "a deleting foregroundDeletion, b deleting hold <<a", ""},
		{"foreground waits for no other", "a deleting foregroundDeletion, b deleting hold <a", "set a"},
		{"foreground spares a shared dependent", "a deleting foregroundDeletion, b, c <<a <<b", "set c <b"},
		{"foreground in a cycle", "a deleting foregroundDeletion <<b, b deleting foregroundDeletion <<a", "set a <b, set b <a"},
	} {
		t.Run(test.name, func(t *testing.T) {
			objects := []object{{ObjectMeta: &metav1.ObjectMeta{Name: "default", UID: "default"}, resource: builtIn[0]}}
			for text := range strings.SplitSeq(test.objects, ",") {
				objects = append(objects, parse(text))
			}
			var got []string
			for _, a := range decide(builtIn, objects) {
				got = append(got, describe(a))
			}
			if strings.Join(got, ", ") != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestObjectThatSlippedIntoAGoneNamespaceIsDeleted(t *testing.T) {
	actions := decide(builtIn, []object{parse("a")})
	if !slices.ContainsFunc(actions, func(a action) bool { return describe(a) == "delete a Background" }) {
		t.Errorf("got %v", actions)
	}
}
