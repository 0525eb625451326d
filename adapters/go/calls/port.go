package main

import (
	"fmt"
	"reflect"
	"sort"
	"strings"
)

// mapping is the part of a port's mapping that decides how calls are made. See docs/ports.md.
type mapping struct {
	Names   struct{ Renames map[string]string }
	Options struct{ As string }
	Absent  struct{ As []string }
}

// port is nil unless the cases were written for another language.
var port *mapping

func (it *mapping) hasZeroValues() bool {
	return strings.Contains(strings.Join(it.Absent.As, " "), "zero-value")
}

// unfit ends a case, by a panic, that the compiler would refuse. In a port, that is the call's error.
type unfit string

func misfit(format string, values ...any) {
	if port == nil {
		refuse(format, values...)
	}
	panic(unfit("The types refuse it: " + fmt.Sprintf(format, values...)))
}

var separators = strings.NewReplacer("_", "", "-", "", ".", "")

func isSpelt(name, given string) bool {
	return strings.EqualFold(separators.Replace(name), separators.Replace(given))
}

// nativeName is the exported name that stands for given, and whether there is one.
func nativeName(module, given string) (string, bool) {
	var names []string
	for key := range table {
		if path, name, _ := strings.Cut(key, ":"); path == module && isSpelt(name, given) {
			names = append(names, name)
		}
	}
	if _, isExact := table[module+":"+given]; isExact || len(names) == 0 {
		return given, isExact
	}
	sort.Strings(names)
	return names[0], true
}

// nativePath respells the start of a dotted name. A type gives way to its constructor.
func nativePath(module, path string, isRead bool) string {
	first, rest, isDotted := strings.Cut(path, ".")
	name, isThere := nativeName(module, path)
	if !isThere && isDotted {
		name, _ = nativeName(module, first)
		return name + "." + rest
	}
	if maker, ok := nativeName(module, "New"+path); ok && !isRead && table[module+":"+name].value == nil {
		return maker
	}
	return name
}

// nativeMember is the method, field or entry of a map that stands for given. It is invalid if there is none.
func nativeMember(owner reflect.Value, given string) reflect.Value {
	holder := owner
	if owner.CanAddr() && owner.Kind() != reflect.Pointer && owner.Kind() != reflect.Interface {
		holder = owner.Addr()
	}
	for at := 0; at < holder.NumMethod(); at++ {
		if name := holder.Type().Method(at).Name; isSpelt(name, given) || isSpelt("To"+name, given) {
			return holder.Method(at)
		}
	}
	switch record := reflect.Indirect(owner); {
	case record.Kind() == reflect.Struct:
		return record.FieldByName(nativeField(record.Type(), given))
	case record.Kind() == reflect.Map && record.Type().Key().Kind() == reflect.String:
		return record.MapIndex(reflect.ValueOf(given).Convert(record.Type().Key()))
	}
	return reflect.Value{}
}

// nativeField is empty if no exported field stands for given.
func nativeField(of reflect.Type, given string) string {
	for _, spelling := range []string{given, port.Names.Renames[given]} {
		for _, field := range reflect.VisibleFields(of) {
			if field.IsExported() && isSpelt(field.Name, spelling) {
				return field.Name
			}
		}
	}
	return ""
}

// nativeArguments puts the options last, and zero values where a call leaves arguments out. The first is never optional.
func (earlier results) nativeArguments(module string, function reflect.Type, step call) []reflect.Value {
	args, options, fixed := append([]any{}, step.Args...), step.Options, function.NumIn()
	isFunctional := function.IsVariadic() && port.Options.As == "functional"
	if function.IsVariadic() {
		fixed--
	}
	if isFunctional && options == nil && len(args) == fixed+1 {
		if last, ok := args[fixed].(fields); ok {
			args, options = args[:fixed], last
		}
	}
	room := fixed
	if options != nil && !function.IsVariadic() {
		room--
	}
	for at := 0; at < room; at++ {
		isLeftOut := at >= len(args)
		if isLeftOut {
			args = append(args, nil)
		}
		mayBeZero := at > 0 && (isLeftOut || port.hasZeroValues())
		if of := function.In(at); args[at] == nil && !mayBeZero && !canBeNil(of) && of.Kind() != reflect.Struct {
			misfit("argument %d is a %s, which cannot be absent.", at+1, of)
		}
	}
	if options != nil && !isFunctional {
		args = append(args, options)
	}
	given := earlier.arguments(function, args)
	if isFunctional {
		given = append(given, earlier.functionalOptions(module, options)...)
	}
	return given
}

// functionalOptions calls WithKey, or else Key, for each. One that takes nothing is a switch.
func (earlier results) functionalOptions(module string, options fields) (made []reflect.Value) {
	var keys []string
	for key := range options {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	for _, key := range keys {
		name, ok := nativeName(module, "With"+key)
		if !ok {
			name, _ = nativeName(module, key)
		}
		maker, args := reflect.ValueOf(table[module+":"+name].value), []any{options[key]}
		if maker.Kind() != reflect.Func || maker.Type().NumOut() != 1 {
			refuse("There is no function With%s for the option.", key)
		}
		isSwitch := maker.Type().NumIn() == 0
		if args[0] == nil || isSwitch && args[0] == false {
			continue
		}
		if items, ok := args[0].([]any); ok && maker.Type().IsVariadic() {
			args = items
		} else if isSwitch && args[0] == true {
			args = nil
		}
		made = append(made, maker.Call(earlier.arguments(maker.Type(), args))[0])
	}
	return made
}

func canBeNil(of reflect.Type) bool {
	switch of.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map, reflect.Func, reflect.Chan:
		return true
	}
	return false
}
