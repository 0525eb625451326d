package main

import (
	"fmt"
	"go/types"
	"strings"
)

type entry struct {
	Path      string `json:"path"`
	Name      string `json:"name"`
	Kind      string `json:"kind"`
	Signature string `json:"signature,omitempty"`
}

func surfaceOf(pkg *types.Package) []entry {
	entries := []entry{{pkg.Path(), "", "module", "package " + pkg.Name()}}
	add := func(name, kind, signature string) {
		entries = append(entries, entry{pkg.Path(), name, kind, signature})
	}
	for _, object := range exported(pkg) {
		name, of := object.Name(), object.Type()
		switch object.(type) {
		case *types.Func:
			add(name, "function", spell(of))
		case *types.Const:
			add(name, "value", "const "+spell(of))
		case *types.Var:
			add(name, "value", "var "+spell(of))
		case *types.TypeName:
			add(name, "class", spell(of.Underlying()))
			for _, field := range fieldsOf(of, map[types.Type]bool{}) {
				if found, _, _ := types.LookupFieldOrMethod(of, true, pkg, field.Name()); found == field {
					add(name+"."+field.Name(), "property", spell(field.Type()))
				}
			}
			if !types.IsInterface(of) {
				of = types.NewPointer(of)
			}
			methods := types.NewMethodSet(of)
			for at := 0; at < methods.Len(); at++ {
				if method := methods.At(at); method.Obj().Exported() {
					add(name+"."+method.Obj().Name(), "method", spell(method.Type()))
				}
			}
		}
	}
	return entries
}

func exported(pkg *types.Package) (objects []types.Object) {
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			objects = append(objects, object)
		}
	}
	return objects
}

// fieldsOf gives a struct's exported fields, with those of the structs that it embeds.
func fieldsOf(of types.Type, seen map[types.Type]bool) (fields []*types.Var) {
	if pointer, ok := of.(*types.Pointer); ok {
		of = pointer.Elem()
	}
	record, ok := of.Underlying().(*types.Struct)
	if !ok || seen[of] {
		return nil
	}
	seen[of] = true
	for at := 0; at < record.NumFields(); at++ {
		field := record.Field(at)
		if field.Exported() {
			fields = append(fields, field)
		}
		if field.Embedded() {
			fields = append(fields, fieldsOf(field.Type(), seen)...)
		}
	}
	return fields
}

// spell writes a type without the names that a rewrite is free to change: those of parameters and of private types.
func spell(of types.Type) string {
	switch it := of.(type) {
	case interface{ Rhs() types.Type }:
		return spell(it.Rhs())
	case *types.Basic:
		return types.Typ[it.Kind()].Name()
	case *types.Pointer:
		return "*" + spell(it.Elem())
	case *types.Slice:
		return "[]" + spell(it.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", it.Len(), spell(it.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", spell(it.Key()), spell(it.Elem()))
	case *types.Chan:
		return [...]string{"chan ", "chan<- ", "<-chan "}[it.Dir()] + spell(it.Elem())
	case *types.Struct:
		return "struct"
	case *types.Interface:
		if it.Empty() {
			return "any"
		}
		return "interface"
	case *types.TypeParam:
		return fmt.Sprint("T", it.Index()+1)
	case *types.Tuple:
		return "(" + spellEach(it.Len(), func(at int) types.Type { return it.At(at).Type() }) + ")"
	case *types.Signature:
		text := "func" + spell(it.Params())
		if it.Variadic() {
			text = strings.TrimSuffix(text, ")") + "...)"
		}
		return text + strings.TrimSuffix(" "+spell(it.Results()), " ()")
	case *types.Named:
		name, arguments := it.Obj(), it.TypeArgs()
		if name.Pkg() == nil {
			return name.Name()
		}
		if !name.Exported() || isInternal(name.Pkg().Path()) {
			return "private"
		}
		return name.Pkg().Name() + "." + name.Name() + strings.TrimSuffix("["+spellEach(arguments.Len(), arguments.At)+"]", "[]")
	}
	return of.String()
}

func spellEach(count int, typeAt func(int) types.Type) string {
	parts := make([]string, count)
	for at := range parts {
		parts[at] = spell(typeAt(at))
	}
	return strings.Join(parts, ", ")
}
