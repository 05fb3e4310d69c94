package verdict

import (
	"math"
	"sync"
)

// Suspicion is a Bayes factor for "head is worse". Unlike evidence it guesses at the
// scenarios' rates, so trials that pass on both sides can lay it to rest. It only
// steers: a bad guess wastes trials or misses a drop, but cannot cause a block.

// rates are the true rates considered for base, and usual is how common each is.
// Most scenarios nearly always pass or nearly always fail.
var (
	rates = [...]float64{0.01, 0.12, 0.3, 0.5, 0.7, 0.85, 0.95, 0.995}
	usual = [len(rates)]float64{0.18, 0.08, 0.06, 0.07, 0.09, 0.11, 0.13, 0.28}
)

// A fear is a regression that is worth extra trials.
type fear struct {
	weight float64
	reach  reach
	// keeps is head's rate as a fraction of base's, in a touched scenario.
	keeps float64
	// from is the lowest base rate at which a scenario counts as touched.
	from float64
}

var fears = [...]fear{
	{0.1, one, 0.1, 0.5},
	{0.5, few, 0.6, 0.85},
	{0.3, all, 0.78, 0},
	{0.1, all, 0.55, 0},
}

// Indexes into fears.
const (
	fearOne = iota
	fearFew
)

const (
	// calm is the suspicion below which a group is left alone.
	calm = 0.12
	// alarming is the suspicion at which one scenario is followed up by itself,
	// however many others there are for it to hide among.
	alarming = 4
)

// A logRate holds the logs of the chances to pass and to fail.
type logRate struct{ pass, fail float64 }

func (r logRate) of(c Count) float64 {
	return float64(c.Passed)*r.pass + float64(c.failed())*r.fail
}

// A world is a pair of true rates, with the log of its prior chance.
type world struct {
	prior      float64
	base, head logRate
}

// worlds lists the worlds of each fear, and last those in which nothing changed.
var worlds = sync.OnceValue(func() (w [len(fears) + 1][]world) {
	for i, f := range fears {
		w[i] = f.worlds()
	}
	w[len(fears)] = fear{keeps: 1}.worlds()
	return w
})

func (f fear) worlds() []world {
	logs := func(p float64) logRate { return logRate{math.Log(p), math.Log1p(-p)} }
	total := 0.0
	for i, p := range rates {
		if p >= f.from {
			total += usual[i]
		}
	}
	var list []world
	for i, p := range rates {
		if p >= f.from {
			list = append(list, world{math.Log(usual[i] / total), logs(p), logs(p * f.keeps)})
		}
	}
	return list
}

// suspicionOf returns a cell's Bayes factor under each fear.
func suspicionOf(base, head Count) (s [len(fears)]float64) {
	var logChance [len(fears) + 1]float64
	var terms [len(rates)]float64
	for i, list := range worlds() {
		for j, w := range list {
			terms[j] = w.prior + w.base.of(base) + w.head.of(head)
		}
		logChance[i] = logSum(terms[:len(list)])
	}
	for i := range s {
		s[i] = boundedExp(logChance[i] - logChance[len(fears)])
	}
	return s
}

// suspicion is the group's Bayes factor over all fears.
func (g *group) suspicion() float64 {
	total := 0.0
	for f := range fears {
		total += fears[f].weight * g.fears[f].factor()
	}
	return total
}

// alarms reports whether the cell looks broken by itself.
func (c *cell) alarms() bool { return c.suspicion[fearOne] >= alarming }

// doubtful reports whether the cell's drop is more than everyday noise.
func (c *cell) doubtful() bool {
	return c.drop() > 0 && (c.alarms() || c.suspicion[fearFew] >= 2*alarming)
}

// promise rates each live cell by how much one more pair is likely to tell.
func (g *group) promise() []float64 {
	var belief [len(fears)]float64
	for f := range fears {
		// A shallow fall shows less in each pair.
		belief[f] = fears[f].weight * g.fears[f].factor() * (1 - fears[f].keeps)
	}
	scores := make([]float64, len(g.live))
	for i, c := range g.live {
		for f := range fears {
			scores[i] += belief[f] * g.fears[f].touched(c.suspicion[f])
		}
		// A failure on head says most where base hardly ever fails.
		steady := (float64(c.base.Passed) + 0.3) / (float64(c.base.Trials) + 0.6)
		scores[i] *= steady * steady * steady
	}
	return scores
}
