package core

import (
	"cmp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metatable "k8s.io/apimachinery/pkg/api/meta/table"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"boatyard.io/boatyard/internal/apiserver/collector"
)

var events = kind[*corev1.Event]{
	empty:       &corev1.Event{},
	emptyList:   &corev1.EventList{},
	plural:      "events",
	shortNames:  []string{"ev"},
	uncollected: true,
	columns: []column[*corev1.Event]{
		{name: "Last Seen", cell: func(e *corev1.Event) string {
			return metatable.ConvertToHumanReadableDateType(metav1.NewTime(collector.LastSeen(e)))
		}},
		{name: "Type", cell: func(e *corev1.Event) string { return e.Type }},
		{name: "Reason", cell: func(e *corev1.Event) string { return e.Reason }},
		{name: "Object", cell: func(e *corev1.Event) string {
			return strings.ToLower(e.InvolvedObject.Kind) + "/" + e.InvolvedObject.Name
		}},
		{name: "Source", wide: true, cell: source},
		{name: "Message", cell: func(e *corev1.Event) string { return strings.TrimSpace(e.Message) }},
		{name: "Count", wide: true, cell: func(e *corev1.Event) string { return strconv.Itoa(int(max(e.Count, 1))) }},
		{name: "Name", wide: true, format: "name", cell: (*corev1.Event).GetName},
	},
	// A recorder appends a time to the object's name, which may already be as long as a DNS name can be.
	validName:  func(name string, _ bool) []string { return content.IsPathSegmentName(name) },
	validate:   validateEvent,
	selectable: eventFields,
}

func source(e *corev1.Event) string { return cmp.Or(e.Source.Component, e.ReportingController) }

func validateEvent(e *corev1.Event) field.ErrorList {
	if about := e.InvolvedObject.Namespace; about != "" && about != e.Namespace {
		return field.ErrorList{field.Invalid(field.NewPath("involvedObject", "namespace"), about, "must be the namespace of the event")}
	}
	return nil
}

func eventFields(e *corev1.Event) fields.Set {
	return fields.Set{
		"involvedObject.apiVersion":      e.InvolvedObject.APIVersion,
		"involvedObject.fieldPath":       e.InvolvedObject.FieldPath,
		"involvedObject.kind":            e.InvolvedObject.Kind,
		"involvedObject.name":            e.InvolvedObject.Name,
		"involvedObject.namespace":       e.InvolvedObject.Namespace,
		"involvedObject.resourceVersion": e.InvolvedObject.ResourceVersion,
		"involvedObject.uid":             string(e.InvolvedObject.UID),
		"reason":                         e.Reason,
		"reportingComponent":             e.ReportingController,
		"source":                         source(e),
		"type":                           e.Type,
	}
}
