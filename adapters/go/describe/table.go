package main

import (
	"fmt"
	"go/constant"
	"go/types"
	"math"
	"strings"
)

// tableOf writes the file that lets the adapter find each exported name, which reflection alone cannot.
func tableOf(packages []*types.Package) string {
	var imports, rows strings.Builder
	for at, pkg := range packages {
		alias := "_"
		for _, object := range exported(pkg) {
			if row := rowOf(object, fmt.Sprintf("p%d.%s", at, object.Name())); row != "" {
				alias = fmt.Sprint("p", at)
				fmt.Fprintf(&rows, "\ttable[%q] = %s\n", pkg.Path()+":"+object.Name(), row)
			}
		}
		fmt.Fprintf(&imports, "import %s %q\n", alias, pkg.Path())
	}
	return fmt.Sprintf("package main\n\n%s\nfunc init() {\n%s}\n", &imports, &rows)
}

// rowOf is empty for what is generic, or only a constraint.
func rowOf(object types.Object, name string) string {
	switch it := object.(type) {
	case *types.Var:
		return "row{variable: &" + name + "}"
	case *types.Const:
		return "row{value: " + constantOf(it, name) + "}"
	}
	if generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList }); ok && generic.TypeParams().Len() > 0 {
		return ""
	}
	if _, ok := object.(*types.Func); ok {
		return "row{value: " + name + "}"
	}
	if types.IsInterface(object.Type()) {
		return ""
	}
	return "row{ofType: (*" + name + ")(nil)}"
}

// constantOf gives a number's digits where it does not fit its default type.
func constantOf(it *types.Const, name string) string {
	value, fits := it.Val(), true
	switch value.Kind() {
	case constant.Int:
		number, exact := constant.Int64Val(value)
		fits = exact && int64(int(number)) == number
	case constant.Float:
		number, _ := constant.Float64Val(value)
		fits = !math.IsInf(number, 0)
	}
	if fits {
		return name
	}
	return fmt.Sprintf("func() any { const _ = %s; return %q }()", name, value.ExactString())
}
