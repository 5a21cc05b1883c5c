package manifest

import (
	"encoding/base64"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	bytesType = reflect.TypeFor[[]byte]()
	timeType  = reflect.TypeFor[metav1.Time]()

	// booleans has the words of YAML 1.1 too, as kubectl takes them.
	booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}
)

func isScalar(t reflect.Type) bool {
	kind := t.Kind()
	return t == bytesType || t == timeType || kind != reflect.Struct && kind != reflect.Map && kind != reflect.Slice
}

// scalar reads the node's text as the type of into. A list or a mapping has no text.
func (d decoder) scalar(path *field.Path, node *yaml.Node, into reflect.Value) {
	text := node.Value
	switch {
	case into.Type() == bytesType:
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil || node.Kind != yaml.ScalarNode {
			d.mismatch(path, node, "base64", "encode the value or, in a Secret, write it as it is under stringData")
			return
		}
		into.SetBytes(decoded)
	case into.Type() == timeType:
		moment, err := time.Parse(time.RFC3339, text)
		if err != nil {
			d.mismatch(path, node, "a time", "write one such as 2026-01-31T12:00:00Z")
			return
		}
		into.Set(reflect.ValueOf(metav1.NewTime(moment)))
	case into.Kind() == reflect.Bool:
		truth, known := booleans[strings.ToLower(text)]
		if !known {
			d.mismatch(path, node, "true or false", "write one of the two")
		}
		into.SetBool(truth)
	case into.CanInt():
		// With a leading zero, YAML readers disagree on the base.
		text = strings.TrimSuffix(text, ".0")
		n, err := strconv.ParseInt(text, 10, into.Type().Bits())
		if err != nil || strconv.FormatInt(n, 10) != text {
			d.mismatch(path, node, "a whole number", "write up to nine digits, with no leading zero")
			return
		}
		into.SetInt(n)
	case node.Kind != yaml.ScalarNode:
		d.mismatch(path, node, "text", "write one value, in quotes if it starts with [ or {")
	default:
		into.SetString(text)
	}
}
