package lab

import (
	"strings"
	"testing"
)

func TestUpRefusesAnImpossibleSize(t *testing.T) {
	for _, hosts := range []int{-1, 0, MaxHosts + 1} {
		if _, err := Up(t.Context(), Options{Hosts: hosts}); err == nil || !strings.Contains(err.Error(), "cannot have") {
			t.Errorf("%d hosts: got %v", hosts, err)
		}
	}
}
