package score

import "slices"

// none marks a wanted thing that nothing was paired with.
const none = -1

// pair gives as many of n wanted things as it can an offer of their own, out of m.
// Taking the first fit would not do: a loose expectation could use up the call that a strict one needs.
func pair(n, m int, fits func(want, offer int) bool) []int {
	options := make([][]int, n)
	for i := range n {
		for j := range m {
			if fits(i, j) {
				options[i] = append(options[i], j)
			}
		}
	}
	chosen, owner := slices.Repeat([]int{none}, n), slices.Repeat([]int{none}, m)
	tried := make([]bool, m)
	var place func(i int) bool
	place = func(i int) bool {
		for _, j := range options[i] {
			if tried[j] {
				continue
			}
			tried[j] = true
			if owner[j] == none || place(owner[j]) {
				chosen[i], owner[j] = j, i
				return true
			}
		}
		return false
	}
	for i := range n {
		clear(tried)
		place(i)
	}
	return chosen
}

// pairInOrder is pair for offers that must come in the wanted order. It stops at the first that it cannot place.
func pairInOrder(n, m int, fits func(want, offer int) bool) []int {
	chosen := slices.Repeat([]int{none}, n)
	for i, j := 0, 0; i < n && j < m; j++ {
		if fits(i, j) {
			chosen[i] = j
			i++
		}
	}
	return chosen
}

func complete(chosen []int) bool { return !slices.Contains(chosen, none) }
