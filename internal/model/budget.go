package model

import (
	"context"
	"fmt"
	"math"
	"sync"

	"toolhone/internal/chat"
)

// Default ceilings in tokens. The local one only stops a run that has gone astray.
const (
	unpricedTokens = 2_000_000
	localTokens    = 500_000_000
)

// A purse is one of the budget's ceilings.
type purse int

const (
	dollars purse = iota
	unpriced
	local
	purses
)

// A hold is the most that one request can take from each purse.
type hold struct {
	most [purses]float64
	// alone marks a request whose price will be known only from its reply.
	alone bool
}

// A Budget is the ceiling over a whole run, for all of its clients. It is safe for concurrent use.
type Budget struct {
	mu                   sync.Mutex
	ceiling, spent, held [purses]float64
	inFlight             int
	settled              chan struct{} // closed and replaced when a hold ends
	usage                chat.Usage
}

// NewBudget sets the ceiling in dollars, and in tokens for models that have no price. Tokens of 0 is the default.
func NewBudget(usd float64, tokens int) *Budget {
	if math.IsNaN(usd) || usd < 0 {
		usd = 0
	}
	b := &Budget{ceiling: [purses]float64{usd, unpricedTokens, localTokens}, settled: make(chan struct{})}
	if tokens > 0 {
		b.ceiling[unpriced], b.ceiling[local] = float64(tokens), float64(tokens)
	}
	return b
}

// Usage is the whole run's so far, cached turns included.
func (b *Budget) Usage() chat.Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.usage
}

func (b *Budget) count(u chat.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.usage.Add(u)
}

// reserve holds a request's worst case. It gives up only when nothing is in flight,
// since holds are mostly given back, and so that no paid reply is abandoned.
func (b *Budget) reserve(ctx context.Context, worst func() hold) (hold, error) {
	for {
		b.mu.Lock()
		h := worst()
		short, idle, settled := b.shortOf(h), b.inFlight == 0, b.settled
		if short == nil && (idle || !h.alone) {
			b.inFlight++
			for p := range purses {
				b.held[p] += h.most[p]
			}
			b.mu.Unlock()
			return h, nil
		}
		b.mu.Unlock()
		if idle {
			return h, short
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return h, ctx.Err()
		}
	}
}

func (b *Budget) shortOf(h hold) error {
	over := func(p purse) bool { return h.most[p] > 0 && b.spent[p]+b.held[p]+h.most[p] > b.ceiling[p] }
	if over(dollars) {
		return fmt.Errorf("%w: $%.4f of $%s is used, and the next turn could cost $%.4f; raise --budget or lower --max-tokens",
			chat.ErrBudget, b.spent[dollars], formatFloat(b.ceiling[dollars]), h.most[dollars])
	}
	if h.most[unpriced] > 0 && b.spent[dollars] >= b.ceiling[dollars] {
		return fmt.Errorf("%w: nothing is left of $%s; raise --budget", chat.ErrBudget, formatFloat(b.ceiling[dollars]))
	}
	for _, p := range []purse{unpriced, local} {
		if over(p) {
			return fmt.Errorf("%w: %.0f of %.0f tokens are used, and the next turn could take %.0f; raise --token-budget, or give --price-in and --price-out",
				chat.ErrBudget, b.spent[p], b.ceiling[p], h.most[p])
		}
	}
	return nil
}

// settle swaps a hold for what was used. A request that was given up on may have been billed, so its hold counts as spent.
func (b *Budget) settle(h hold, u chat.Usage, inDoubt bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	used := [purses]float64{dollars: u.CostUSD}
	if tokens := float64(u.InputTokens + u.OutputTokens); u.Unpriced {
		used[unpriced] = tokens
	} else if h.most[local] > 0 {
		used[local] = tokens
	}
	if inDoubt {
		used = h.most
	}
	for p := range purses {
		b.held[p] -= h.most[p]
		b.spent[p] += used[p]
	}
	if b.inFlight--; b.inFlight == 0 {
		b.held = [purses]float64{} // no rounding error carries over
	}
	b.usage.Add(u)
	close(b.settled)
	b.settled = make(chan struct{})
}
