package suite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

func isMatcher(n *node) bool {
	return slices.ContainsFunc(n.members, func(m member) bool { return slices.Contains(matchers, m.key) })
}

// checkValue notes the mistakes in an expected value's matchers, at any depth.
func checkValue(f field) {
	f.warnOfCut()
	matcher := isMatcher(f.value)
	for _, m := range f.value.members {
		inner := field{f.decoder, m}
		switch {
		case slices.Contains(matchers, m.key):
			checkOperand(inner, f.value)
		case matcher || mistypedMatcher(m.key):
			f.errorf(m.line, "%s is not a matcher; %s (put data that looks like one under %s)", quote(m.key), suggest(m.key, matchers), Equals)
		default:
			checkValue(inner)
		}
	}
}

// mistypedMatcher tells $regexp and $oneOf from the operators that query languages have, such as $in.
func mistypedMatcher(key string) bool {
	meant, ok := Nearest(key, matchers)
	return ok && len(key) > 4 && strings.HasPrefix(key, "$") && levenshtein.ComputeDistance(squash(key), squash(meant)) <= 1
}

func checkOperand(f field, matcher *node) {
	want := func(k kind, example string) bool {
		if !f.given() {
			f.fail("is empty; it must be %s, such as %s", k, example)
		}
		return f.is(k, example)
	}
	switch f.key {
	case Regex:
		if want(textKind, `"^a"`) {
			if _, err := regexp.Compile(inSandbox(f.value.text)); err != nil {
				f.fail("does not compile: %s; use RE2 syntax, which has no look-around", quote(strings.TrimPrefix(err.Error(), "error parsing regexp: ")))
			}
		}
	case OneOf, AnyOrder:
		if want(listKind, "[a, b]") && f.key == OneOf && len(f.value.members) == 0 {
			f.fail("is empty, so nothing can match; list the choices")
		}
		checkValue(f)
	case Min, Max:
		low, bounded := matcher.find(Min)
		if want(numberKind, "10") && f.key == Max && bounded && low.value.kind == numberKind && low.value.float() > f.value.float() {
			f.fail("is below %s, so nothing can match; swap them", Min)
		}
	case Present, Absent:
		if want(boolKind, "true") && (f.key == Absent) == (f.value.literal == "true") && len(matcher.members) > 1 {
			f.fail("asks for no value, so it goes with no other matcher; put the choices under %s", OneOf)
		}
	case Contains, IgnoreCase:
		if !f.given() {
			f.fail("is empty; give the value to look for")
		} else if f.key == IgnoreCase && f.value.kind == boolKind && len(matcher.members) == 1 {
			f.fail("has nothing to compare; write %s: TEXT, or add another matcher", IgnoreCase)
		}
		checkValue(f)
	}
}

func (n *node) float() float64 {
	f, _ := strconv.ParseFloat(n.literal, 64) // out of range is infinite, which still orders
	return f
}
