package model

import (
	_ "embed" // the price table
	"regexp"
	"strconv"
	"strings"
	"sync"
)

//go:embed prices.tsv
var priceTable string

// rates are in USD per million tokens.
type rates struct{ in, cached, written, out float64 }

// A price may have other rates for prompts of more than long tokens.
type price struct {
	rates
	long      int
	longRates rates
}

func (p price) at(promptTokens int) rates {
	if p.long > 0 && promptTokens > p.long {
		return p.longRates
	}
	return p.rates
}

func (p price) of(t tokens) float64 {
	r := p.at(t.in)
	return (float64(t.in-t.cached-t.written)*r.in + float64(t.cached)*r.cached + float64(t.written)*r.written + float64(t.out)*r.out) / 1e6
}

// most is the cost of these tokens if all of the input is charged at its highest rate.
func (p price) most(t tokens) float64 {
	r := p.at(t.in)
	return (float64(t.in)*max(r.in, r.written) + float64(t.out)*r.out) / 1e6
}

var snapshotSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-(\d{4}-?\d\d-?\d\d|latest)$`) })

// listPrice finds a model, or the model that it is a dated snapshot of. It never guesses from a similar name.
func listPrice(provider, id string) *price {
	if provider == "azure" { // A deployment is commonly named after its model.
		provider = "openai"
	}
	id = strings.TrimPrefix(strings.TrimPrefix(id, "accounts/fireworks/models/"), "models/")
	for _, name := range []string{id, snapshotSuffix().ReplaceAllString(id, "")} {
		if _, rest, ok := strings.Cut(priceTable, "\n"+provider+"\t"+name+"\t"); ok {
			row, _, _ := strings.Cut(rest, "\n")
			return parsePrice(row)
		}
	}
	return nil
}

func parsePrice(row string) *price {
	var n [9]float64
	for i, cell := range strings.Fields(row) {
		n[i], _ = strconv.ParseFloat(cell, 64) // A test reads every row.
	}
	return &price{rates{n[0], n[1], n[2], n[3]}, int(n[4]), rates{n[5], n[6], n[7], n[8]}}
}
