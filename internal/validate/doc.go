// Package validate is the one validator, for files, the API's admission and forms
// alike. It reports all problems of an object at once, each with its field, cause
// and fix, and never quotes a Secret's value.
package validate
