package suite

import "slices"

// The matchers that expected arguments may hold. Several in one object must all hold.
const (
	Regex      = "$regex"
	Contains   = "$contains"
	OneOf      = "$one_of"
	AnyOrder   = "$any_order"
	Min        = "$min"
	Max        = "$max"
	Present    = "$present"
	Absent     = "$absent"
	IgnoreCase = "$ignore_case"
	Equals     = "$equals"
)

var matchers = []string{Regex, Contains, OneOf, AnyOrder, Min, Max, Present, Absent, IgnoreCase, Equals}

// AsMatcher returns an expected value as a matcher, if it is one.
// Other keys that start with $, such as those of a MongoDB filter, are plain data.
func AsMatcher(v any) (map[string]any, bool) {
	m, _ := v.(map[string]any)
	for key := range m {
		if slices.Contains(matchers, key) {
			return m, true
		}
	}
	return nil, false
}
