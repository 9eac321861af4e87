package locale

import (
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
)

var program = sync.OnceValues(func() ([]*packages.Package, error) {
	return packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo}, "tronco/internal/...")
})

// inspect visits each node of the packages whose paths match.
func inspect(t *testing.T, paths string, visit func(*packages.Package, ast.Node) bool) {
	t.Helper()
	all, err := program()
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatal("the program does not load: ", err)
	}
	for _, p := range all {
		if regexp.MustCompile(paths).MatchString(p.PkgPath) {
			for _, file := range p.Syntax {
				ast.Inspect(file, func(node ast.Node) bool { return visit(p, node) })
			}
		}
	}
}

func stringConstant(p *packages.Package, node ast.Node) (text string, of types.Type) {
	if expression, ok := node.(ast.Expr); ok {
		if known := p.TypesInfo.Types[expression]; known.Value != nil && known.Value.Kind() == constant.String {
			return constant.StringVal(known.Value), types.Unalias(known.Type)
		}
	}
	return "", nil
}

func compare(t *testing.T, file string, used, translated []string) {
	t.Helper()
	if len(used) < 100 {
		t.Fatalf("only %d texts were found", len(used))
	}
	for _, text := range used {
		if !slices.Contains(translated, text) {
			t.Errorf("%s lacks %q", file, text)
		}
	}
}

func TestEveryTextHasItsPortuguese(t *testing.T) {
	used, sentence := map[string]bool{}, regexp.MustCompile(`^[A-Z][a-z]+( [a-zA-Z%]+)*[.?]?$`)
	inspect(t, `/ui/(web|kit|locale|paper)$`, func(p *packages.Package, node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && strings.Contains(types.ExprString(call.Fun), "Header") {
			return false
		}
		switch text, of := stringConstant(p, node); {
		case text == "":
			return true
		case of.String() == "tronco/internal/ui/locale.Text":
			used[text] = true
		case sentence.MatchString(text):
			t.Errorf("%s: %q is a plain string, so it would not be translated", p.Fset.Position(node.Pos()), text)
		}
		return false
	})
	var translated []string
	for text, wording := range portuguese() {
		translated = append(translated, string(text))
		if count := func(s string) int { return strings.Count(strings.ReplaceAll(s, "%%", ""), "%") }; !used[string(text)] || count(wording) != count(string(text)) {
			t.Errorf("pt.yaml has %q, which no page uses or whose values differ", text)
		}
	}
	compare(t, "pt.yaml", slices.Sorted(maps.Keys(used)), translated)
}

func TestEveryRefusalHasItsPortuguese(t *testing.T) {
	used, hasWords := map[string]bool{}, regexp.MustCompile(`[a-z]{2}`)
	// What only the command line, the API or a switch can be told is left out.
	inspect(t, `internal/(domain|value/(fault|brand)|workflow/(apply|closing|legacyimport|monthly)|platform/(dated|listing|database)|ui/(web|exchange))`, func(p *packages.Package, node ast.Node) bool {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			return true
		}
		method, ok := call.Fun.(*ast.SelectorExpr)
		if !ok {
			return true
		}
		function, ok := p.TypesInfo.Uses[method.Sel].(*types.Func)
		if !ok || function.Pkg() == nil || function.Pkg().Name() != "fault" && !slices.Contains([]string{"refuseField", "warn", "says"}, function.Name()) {
			return true
		}
		for i := range min(len(call.Args), function.Signature().Params().Len()) {
			if text, _ := stringConstant(p, call.Args[i]); function.Signature().Params().At(i).Name() == "format" && hasWords.MatchString(text) {
				used[text] = true
			}
		}
		return true
	})
	var translated []string
	for _, w := range wordings() {
		translated = append(translated, w.format)
		values := make([]string, len(verb.FindAllString(w.format, -1)))
		sample := verb.ReplaceAllString(w.format, "x")
		for l := range w.wording {
			if said := l.Say(Refusal(sample)); strings.Contains(said, "{") || l == Portuguese && said == sample {
				t.Errorf("%q, with its %d values, is said as %q", w.format, len(values), said)
			}
		}
	}
	compare(t, "refusals.yaml", slices.Sorted(maps.Keys(used)), translated)
}
