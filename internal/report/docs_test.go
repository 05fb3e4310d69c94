package report

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"toolhone/internal/result"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

func TestDocsNameEveryField(t *testing.T) {
	docs, err := os.ReadFile("../../docs/reports.md")
	if err != nil {
		t.Fatal(err)
	}
	// Scenarios and tool lists are documented with suites.
	seen := map[reflect.Type]bool{reflect.TypeFor[suite.Scenario](): true, reflect.TypeFor[toolset.Set](): true}
	var walk func(reflect.Type)
	walk = func(typ reflect.Type) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		if typ.Kind() != reflect.Struct || seen[typ] {
			return
		}
		seen[typ] = true
		for field := range typ.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "-" || !field.IsExported() {
				continue
			}
			if name != "" && !strings.Contains(string(docs), "`"+name+"`") {
				t.Errorf("docs/reports.md does not explain %s.%s, `%s`", typ, field.Name, name)
			}
			walk(field.Type)
		}
	}
	walk(reflect.TypeFor[result.Run]())
}
