package main

import (
	"fmt"
	"reflect"
	"strings"
)

// fillCallback makes the function that a `$function` argument describes. Its further results are zero.
func (earlier results) fillCallback(value reflect.Value, behaviour any) bool {
	of := value.Type()
	if of.Kind() != reflect.Func {
		return false
	}
	value.Set(reflect.MakeFunc(of, func(args []reflect.Value) (outs []reflect.Value) {
		for at := 0; at < of.NumOut(); at++ {
			outs = append(outs, reflect.New(of.Out(at)).Elem())
		}
		if len(outs) > 0 && !earlier.fillResult(outs[0], behaviour, args) {
			refuse("The callback %v does not fit %s.", behaviour, of)
		}
		return outs
	}))
	return true
}

func (earlier results) fillResult(result reflect.Value, behaviour any, args []reflect.Value) bool {
	if fixed, ok := behaviour.(fields); ok {
		return fixed["returns"] == nil || earlier.fill(result, fixed["returns"])
	}
	switch {
	case behaviour == "first" && len(args) > 0:
		return assign(result, args[0])
	case behaviour == "second" && len(args) > 1:
		return assign(result, args[1])
	case behaviour == "upper" && len(args) > 0:
		return earlier.fill(result, strings.ToUpper(fmt.Sprint(args[0].Interface())))
	case behaviour == "ascending" && len(args) > 1:
		return fillOrder(result, args[0], args[1])
	case behaviour == "descending" && len(args) > 1:
		return fillOrder(result, args[1], args[0])
	}
	return false
}

// fillOrder serves both a `less` function and one that compares three ways.
func fillOrder(result, one, other reflect.Value) bool {
	switch {
	case result.Kind() == reflect.Bool:
		return convert(result, isLess(one, other))
	case isLess(one, other):
		return fillNumber(result, "-1")
	case isLess(other, one):
		return fillNumber(result, "1")
	}
	return true
}

func isLess(one, other reflect.Value) bool {
	var a, b float64
	if convert(reflect.ValueOf(&a).Elem(), one.Interface()) && convert(reflect.ValueOf(&b).Elem(), other.Interface()) {
		return a < b
	}
	return fmt.Sprint(one.Interface()) < fmt.Sprint(other.Interface())
}
