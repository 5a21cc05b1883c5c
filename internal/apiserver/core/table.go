package core

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metatable "k8s.io/apimachinery/pkg/api/meta/table"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// column is one column of kubectl get.
type column[T object] struct {
	name   string
	format string
	// wide columns show only with -o wide.
	wide bool
	cell func(T) string
}

func nameColumn[T object]() column[T] {
	return column[T]{name: "Name", format: "name", cell: T.GetName}
}

func ageColumn[T object]() column[T] {
	return column[T]{name: "Age", cell: func(o T) string { return metatable.ConvertToHumanReadableDateType(o.GetCreationTimestamp()) }}
}

type table[T object] []column[T]

func (t table[T]) ConvertToTable(_ context.Context, in, options runtime.Object) (*metav1.Table, error) {
	out := &metav1.Table{}
	if o, ok := options.(*metav1.TableOptions); !ok || o == nil || !o.NoHeaders {
		out.ColumnDefinitions = t.headers()
	}
	if one, ok := in.(T); ok {
		out.ResourceVersion = one.GetResourceVersion()
		out.Rows = []metav1.TableRow{t.row(one)}
		return out, nil
	}
	list, err := meta.ListAccessor(in)
	if err != nil {
		return nil, err
	}
	out.ResourceVersion, out.Continue, out.RemainingItemCount = list.GetResourceVersion(), list.GetContinue(), list.GetRemainingItemCount()
	return out, meta.EachListItem(in, func(item runtime.Object) error {
		out.Rows = append(out.Rows, t.row(item.(T)))
		return nil
	})
}

func (t table[T]) headers() []metav1.TableColumnDefinition {
	headers := make([]metav1.TableColumnDefinition, len(t))
	for i, c := range t {
		headers[i] = metav1.TableColumnDefinition{Name: c.name, Type: "string", Format: c.format}
		if c.wide {
			headers[i].Priority = 1
		}
	}
	return headers
}

func (t table[T]) row(o T) metav1.TableRow {
	row := metav1.TableRow{Object: runtime.RawExtension{Object: o}}
	for _, c := range t {
		row.Cells = append(row.Cells, c.cell(o))
	}
	return row
}
