package template

import (
	"encoding/base64"
	"encoding/xml"
	"os"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"boatyard.io/boatyard/api/v1beta1"
)

func TestBuiltInAreCopiesWithLogos(t *testing.T) {
	BuiltIn()[0].Spec.Parameters[0].Default = "spoilt"
	for _, template := range BuiltIn() {
		if template.Spec.Parameters[0].Default == "spoilt" || !IsBuiltIn(&template) {
			t.Errorf("%s is shared or lacks its label", template.Name)
		}
		_, encoded, _ := strings.Cut(template.Spec.Logo, ";base64,")
		logo, _ := base64.StdEncoding.DecodeString(encoded)
		var picture struct {
			XMLName xml.Name `xml:"svg"`
		}
		if err := xml.Unmarshal(logo, &picture); err != nil {
			t.Errorf("logo of %s: %v", template.Name, err)
		}
	}
}

func TestFind(t *testing.T) {
	stale := BuiltIn()[0]
	stale.Spec.MinNodes = 99
	own := []v1beta1.ClusterTemplate{
		stale,
		{ObjectMeta: metav1.ObjectMeta{Name: "test"}, Spec: v1beta1.ClusterTemplateSpec{MinNodes: 7}},
		{ObjectMeta: metav1.ObjectMeta{Name: "edge"}, Spec: v1beta1.ClusterTemplateSpec{MinNodes: 8}},
	}
	for name, want := range map[string]int32{"single": 1, "test": 7, "edge": 8, "production": 3} {
		if got, found := Find(name, own); !found || got.Spec.MinNodes != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if _, found := Find("other", own); found {
		t.Error("found a template that does not exist")
	}
	if got := Names(own); !slices.Equal(got, []string{"single", "test", "production", "edge"}) {
		t.Errorf("names: %v", got)
	}
}

func TestValues(t *testing.T) {
	template, _ := Find("test", nil)
	for _, c := range []struct {
		given      map[string]string
		name, want string
	}{
		{nil, "node-monitor-period", "5s"},
		{map[string]string{"node-monitor-period": ""}, "node-monitor-period", "5s"},
		{map[string]string{"node-sync-period": "10s"}, "node-monitor-period", "10s"},
		{map[string]string{"node-sync-period": "10s"}, "node-sync-period", ""},
		{map[string]string{"node-sync-period": "10s", "node-monitor-period": "7s"}, "node-monitor-period", "7s"},
		{map[string]string{"algorithm-provider": "Default"}, PlacementStrategy, "spread"},
		{map[string]string{"algorithm-provider": "DefaultProvider"}, PlacementStrategy, "spread"},
		{map[string]string{"algorithm-provider": "ClusterAutoscalerProvider"}, PlacementStrategy, "pack"},
		{map[string]string{"undeclared": "1"}, "undeclared", ""},
	} {
		if got := Values(template, c.given)[c.name]; got != c.want {
			t.Errorf("%v: %s is %q, want %q", c.given, c.name, got, c.want)
		}
	}
}

func TestManualHasEachParameter(t *testing.T) {
	manual, err := os.ReadFile("../../docs/templates.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range BuiltIn()[0].Spec.Parameters {
		if row := "| `" + p.Name + "` | " + string(p.Component) + " | `" + p.Default + "` |"; !strings.Contains(string(manual), row) {
			t.Errorf("docs/templates.md lacks the row %s", row)
		}
	}
}
