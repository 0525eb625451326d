package main

import (
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"runtime"
	"sort"
	"strings"
)

type call struct {
	Call    string
	Args    []any
	Options fields
	On      *int
	Read    bool
}

// results has the first result of each earlier call of a case.
type results []reflect.Value

var errorType = reflect.TypeOf((*error)(nil)).Elem()

// answer runs one case, and adds to details what else a caller could observe.
func answer(module string, calls []call, details fields) (reply fields) {
	var earlier results
	raise := func(thrown any, facts fields) fields {
		if len(earlier) < len(calls)-1 {
			details["failed_call"] = len(earlier) + 1
		}
		details["error"] = facts
		return fields{"raises": "other", "message": fmt.Sprint(thrown)}
	}
	defer func() {
		thrown := recover()
		if reason, ok := thrown.(noAnswer); ok {
			reply = fields{"no_answer": reason}
		} else if crash, ok := thrown.(runtime.Error); ok && port != nil {
			reply = fields{"no_answer": "It crashes: " + crash.Error()}
		} else if reply == nil {
			reply = raise(thrown, fields{"by": "panic"})
		}
	}()
	var values []reflect.Value
	for _, step := range calls {
		values = earlier.perform(module, step, details)
		if last := len(values) - 1; !step.Read && last >= 0 && values[last].Type() == errorType {
			failure := values[last]
			if values = values[:last]; !failure.IsNil() {
				return raise(failure.Interface(), fields{"by": "error", "value": encode(failure), "results": encodeAll(values)})
			}
		}
		first := reflect.Value{}
		if len(values) > 0 {
			first = addressable(values[0])
		}
		earlier = append(earlier, first)
	}
	return fields{"returns": encodeAll(values)}
}

func (earlier results) perform(module string, step call, details fields) []reflect.Value {
	target, path, args := reflect.Value{}, step.Call, step.Args
	if step.Options != nil {
		args = append(args, step.Options)
	}
	watched := map[string]reflect.Value{}
	if step.On != nil {
		target = earlier.at(*step.On)
		watched["receiver"] = target
	} else {
		if before, after, ok := strings.Cut(path, ":"); ok {
			module, path = before, after
		}
		if port != nil {
			path = nativePath(module, path, step.Read)
		}
		var name string
		name, path, _ = strings.Cut(path, ".")
		switch found := rowAt(module, name); {
		case found.variable != nil:
			target = reflect.ValueOf(found.variable).Elem()
		case found.value != nil:
			target = reflect.ValueOf(found.value)
		case path != "" || len(args) > 1:
			refuse("%s is a type. Call it with its value, and reach its members through `on`.", name)
		default:
			return []reflect.Value{earlier.decode(append(args, nil)[0], reflect.TypeOf(found.ofType).Elem())}
		}
	}
	for _, name := range strings.FieldsFunc(path, func(letter rune) bool { return letter == '.' }) {
		target = memberOf(target, name)
	}
	// What another language reads as a field may be a method here.
	isGetter := port != nil && path != "" && target.Kind() == reflect.Func && target.Type().NumIn() == 0
	if step.Read && !isGetter {
		return []reflect.Value{target}
	}
	if target.Kind() != reflect.Func {
		refuse("%s is no function.", step.Call)
	}
	if port != nil {
		return target.Call(earlier.nativeArguments(module, target.Type(), step))
	}
	given := earlier.arguments(target.Type(), args)
	for at, argument := range given {
		watched[fmt.Sprint("argument_", at+1)] = argument
	}
	defer watch(watched, details)()
	return target.Call(given)
}

func (earlier results) at(position int) reflect.Value {
	if position < 0 || position >= len(earlier) || !earlier[position].IsValid() {
		refuse("Call %d has no result.", position)
	}
	return earlier[position]
}

func (earlier results) arguments(function reflect.Type, args []any) (given []reflect.Value) {
	fixed := function.NumIn()
	if function.IsVariadic() {
		fixed--
	}
	if len(args) < fixed || len(args) > fixed && !function.IsVariadic() {
		misfit("%d arguments do not fit %s.", len(args), function)
	}
	for at, argument := range args {
		if at < fixed {
			given = append(given, earlier.decode(argument, function.In(at)))
		} else {
			given = append(given, earlier.decode(argument, function.In(fixed).Elem()))
		}
	}
	return given
}

func rowAt(module, name string) row {
	if found, ok := table[module+":"+name]; ok {
		return found
	}
	refuse("%s exports no %s that a call can reach. A generic one needs a script.", module, name)
	return row{}
}

func memberOf(owner reflect.Value, name string) reflect.Value {
	if owner.Kind() == reflect.Interface && !owner.IsNil() {
		owner = owner.Elem()
	}
	if method := owner.MethodByName(name); method.IsValid() {
		return method
	}
	if owner.CanAddr() && owner.Addr().MethodByName(name).IsValid() {
		return owner.Addr().MethodByName(name)
	}
	if record := reflect.Indirect(owner); record.Kind() == reflect.Struct && token.IsExported(name) {
		if field := record.FieldByName(name); field.IsValid() {
			return field
		}
	}
	if port != nil {
		if member := nativeMember(owner, name); member.IsValid() {
			return member
		}
	}
	refuse("%s has no member %s.", owner.Type(), name)
	return owner
}

func addressable(value reflect.Value) reflect.Value {
	variable := reflect.New(value.Type()).Elem()
	variable.Set(value)
	return variable
}

// watch gives a function that notes which of the values have changed since.
func watch(values map[string]reflect.Value, details fields) func() {
	// A value that cannot be written may still be passed on.
	look := func(value reflect.Value) any {
		defer func() { _ = recover() }()
		return encode(value)
	}
	before := fields{}
	for name, value := range values {
		before[name] = look(value)
	}
	return func() {
		changed := fields{}
		for name, value := range values {
			if after := look(value); !reflect.DeepEqual(before[name], after) {
				changed[name] = after
			}
		}
		details["changed"] = changed
	}
}

// sentinelsOf names the exported errors that errors.Is finds in failure.
func sentinelsOf(failure error) string {
	var names []string
	for name, found := range table {
		if sentinel, ok := found.variable.(*error); ok && *sentinel != nil && errors.Is(failure, *sentinel) {
			names = append(names, name)
		}
	}
	sort.Strings(names)
	return strings.Join(names, ", ")
}
