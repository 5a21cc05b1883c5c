package validate

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/template"
	"boatyard.io/boatyard/internal/wish"
)

func (r *report) parameters(given map[string]string, tmpl *v1beta1.ClusterTemplate) {
	var names []string
	for _, parameter := range tmpl.Spec.Parameters {
		names = append(names, parameter.Name)
	}
	for _, written := range sortedKeys(given) {
		at := spec.Child("parameters").Key(written)
		name, value := template.Current(tmpl, written, given[written])
		parameter, declared := template.Parameter(tmpl, name)
		if !declared {
			fix := Suggest(written, names)
			if nearest(written, names) == "" {
				fix = "pass the flag in spec.components instead, or " + fix
			}
			r.refuse(at, "template %s has no such parameter", tmpl.Name).fix("%s", fix)
			continue
		}
		if other := given[name]; name != written && other != "" && other != value {
			r.refuse(at, "it is the old name of %s, which has another value", name).fix("remove %s", written)
			continue
		}
		if name != written {
			r.notice(at, "it is an old name, and is read as %s: %s", name, value).fix("write that instead")
		}
		if value != "" {
			r.value(at, parameter, value)
		}
	}
}

func (r *report) value(at *field.Path, parameter v1beta1.Parameter, value string) {
	before := len(r.findings)
	switch parameter.Type {
	case v1beta1.ParameterInteger, v1beta1.ParameterDuration:
		r.bounded(at, parameter, value)
	case v1beta1.ParameterBoolean:
		r.oneOf(at, value, []string{"true", "false"})
	case v1beta1.ParameterEnum:
		r.oneOf(at, value, parameter.Values)
	case v1beta1.ParameterCIDR:
		_, err := wish.ParseRange(at, value)
		r.take(err)
	case v1beta1.ParameterString:
		r.flagValue(at, value)
	}
	if len(r.findings) == before {
		r.meaning(at, parameter.Name, value)
	}
}

// meaning checks the parameters whose values Boatyard knows, however a template declares them.
func (r *report) meaning(at *field.Path, name, value string) {
	switch name {
	case template.PlacementStrategy:
		r.oneOf(at, value, []string{"spread", template.Pack})
	case template.ProxyMode:
		r.oneOf(at, value, []string{protocol.ProxyAuto, protocol.ProxyNFTables, protocol.ProxyIPTables})
	case template.FlannelBackend:
		r.oneOf(at, value, []string{"vxlan", "host-gw"})
	case template.ServiceRange:
		_, err := wish.ParseRange(at, value)
		r.take(err)
	case template.MaxPods:
		if n, err := strconv.ParseInt(value, 10, 32); err != nil || n < 1 {
			r.refuse(at, "%q is not a number of pods", value).fix("write one such as 110")
		}
	case "service-node-port-range":
		if ports, err := utilnet.ParsePortRange(value); err != nil || ports.Base == 0 {
			r.refuse(at, "%q is not a range of ports", value).fix("write one such as 30000-32767")
		}
	}
}

func (r *report) bounded(at *field.Path, parameter v1beta1.Parameter, value string) {
	n, ok := r.number(at, parameter.Type, value)
	low, hasLow := parseNumber(parameter.Type, parameter.Minimum)
	high, hasHigh := parseNumber(parameter.Type, parameter.Maximum)
	switch {
	case ok && hasLow && n < low:
		r.refuse(at, "%s is too low", value).fix("use at least %s", parameter.Minimum)
	case ok && hasHigh && n > high:
		r.refuse(at, "%s is too high", value).fix("use at most %s", parameter.Maximum)
	}
}

func (r *report) number(at *field.Path, kind v1beta1.ParameterType, text string) (int64, bool) {
	n, ok := parseNumber(kind, text)
	switch {
	case ok:
	case kind == v1beta1.ParameterDuration:
		r.refuse(at, "%q is not a duration", text).fix("write a number with its unit, such as 10s, 5m or 1h")
	default:
		r.refuse(at, "%q is not a whole number", text).fix("write digits only, with no leading zero")
	}
	return n, ok
}

// parseNumber refuses a leading zero, which would make a component read the flag as octal.
func parseNumber(kind v1beta1.ParameterType, text string) (int64, bool) {
	if kind == v1beta1.ParameterDuration {
		duration, err := time.ParseDuration(text)
		return int64(duration), err == nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == text
}

// timings checks the pairs of flags that are each valid alone.
func (r *report) timings(components v1beta1.Components) {
	compare := func(args []v1beta1.Arg, kind v1beta1.ParameterType, long, short string, times int64) {
		a, okA := parseNumber(kind, lastValue(args, long))
		b, okB := parseNumber(kind, lastValue(args, short))
		if okA && okB && a/times < b {
			relation := "less than"
			if times > 1 {
				relation = fmt.Sprintf("less than %d times", times)
			}
			r.refuse(spec.Child("parameters"), "%s (%s) is %s %s (%s)", long, lastValue(args, long), relation, short, lastValue(args, short)).
				fix("raise %s, or lower %s", long, short)
		}
	}
	compare(components.Etcd.ExtraArgs, v1beta1.ParameterInteger, "election-timeout", "heartbeat-interval", 5)
	compare(components.ControllerManager.ExtraArgs, v1beta1.ParameterDuration, "node-monitor-grace-period", "node-monitor-period", 1)
}

func lastValue(args []v1beta1.Arg, name string) string {
	var value string
	for _, arg := range args {
		if arg.Name == name {
			value = strings.TrimSpace(arg.Value)
		}
	}
	return value
}
