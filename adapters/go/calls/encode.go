package main

import (
	"encoding/base64"
	"fmt"
	"go/token"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	mostDepth = 200
	mostParts = 500_000
	mostExact = 1<<53 - 1
)

// encoder counts the parts that it has written.
type encoder int

func encode(value reflect.Value) any {
	return new(encoder).encode(value, 0)
}

func encodeAll(values []reflect.Value) any {
	items := make([]any, len(values))
	for at, value := range values {
		items[at] = encode(value)
	}
	switch len(items) {
	case 0:
		return nil
	case 1:
		return items[0]
	}
	return fields{"$tuple": items}
}

func (parts *encoder) encode(value reflect.Value, depth int) any {
	if *parts++; *parts > mostParts || depth > mostDepth {
		refuse("The result is cyclic or too large.")
	}
	if canBeNil(value.Type()) && value.IsNil() {
		// To another language it may be either empty or absent.
		if kind := value.Kind(); port != nil && (kind == reflect.Slice || kind == reflect.Map) {
			return fields{"$object": fields{"nil": kind.String()}}
		}
		return nil
	}
	switch kind := value.Kind(); {
	case kind == reflect.Bool:
		return value.Bool()
	case value.CanInt() && -mostExact <= value.Int() && value.Int() <= mostExact:
		return value.Int()
	case value.CanInt():
		return fields{"$integer": strconv.FormatInt(value.Int(), 10)}
	case value.CanUint() && value.Uint() <= mostExact:
		return value.Uint()
	case value.CanUint():
		return fields{"$integer": strconv.FormatUint(value.Uint(), 10)}
	case value.CanFloat():
		return encodeFloat(value.Float())
	case value.CanComplex():
		return fields{"$tuple": []any{encodeFloat(real(value.Complex())), encodeFloat(imag(value.Complex()))}}
	case kind == reflect.String && utf8.ValidString(value.String()):
		return value.String()
	case kind == reflect.String:
		return fields{"$bytes": base64.StdEncoding.EncodeToString([]byte(value.String()))}
	case kind == reflect.Func:
		return fields{"$function": true}
	case kind == reflect.Interface && value.NumMethod() > 0 && port == nil:
		return parts.behindInterface(value.Elem(), depth)
	case kind == reflect.Interface || kind == reflect.Pointer:
		return parts.encode(value.Elem(), depth+1)
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		return fields{"$bytes": base64.StdEncoding.EncodeToString(value.Bytes())}
	case kind == reflect.Slice || kind == reflect.Array:
		items := make([]any, value.Len())
		for at := range items {
			items[at] = parts.encode(value.Index(at), depth+1)
		}
		return items
	case kind == reflect.Map:
		return parts.encodeMap(value, depth)
	case kind == reflect.Struct:
		return parts.encodeStruct(value, depth)
	}
	refuse("A %s needs a script.", value.Type())
	return nil
}

func encodeFloat(number float64) any {
	special := map[string]string{"NaN": "NaN", "+Inf": "Infinity", "-Inf": "-Infinity", "-0": "-0"}
	if number == 0 && math.Signbit(number) || math.IsNaN(number) || math.IsInf(number, 0) {
		return fields{"$number": special[fmt.Sprint(number)]}
	}
	return number
}

// behindInterface leaves out a private type's name and contents, which no caller can get at.
func (parts *encoder) behindInterface(value reflect.Value, depth int) any {
	of, seen := value.Type(), fields{}
	if of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	if token.IsExported(of.Name()) && !strings.Contains(of.PkgPath()+"/", "/internal/") {
		seen["type"], seen["value"] = value.Type().String(), parts.encode(value, depth+1)
	} else {
		addText(seen, value)
	}
	if failure, ok := value.Interface().(error); ok {
		seen["is"] = sentinelsOf(failure)
	}
	return fields{"$object": seen}
}

// encodeMap relies on encoding/json, which sorts an object's keys.
func (parts *encoder) encodeMap(value reflect.Value, depth int) any {
	entries := fields{}
	for entry := value.MapRange(); entry.Next(); {
		key := parts.encode(entry.Key(), depth+1)
		text, ok := key.(string)
		if !ok {
			text = fmt.Sprint(key)
		}
		if _, taken := entries[text]; taken {
			refuse("A map whose keys read alike needs a script.")
		}
		entries[text] = parts.encode(entry.Value(), depth+1)
	}
	for key := range entries {
		if len(entries) == 1 && strings.HasPrefix(key, "$") {
			return fields{"$literal": entries}
		}
	}
	return entries
}

func (parts *encoder) encodeStruct(value reflect.Value, depth int) any {
	if moment, ok := value.Interface().(time.Time); ok && port != nil {
		return fields{"$date": moment.Format(time.RFC3339Nano)}
	} else if ok {
		return fields{"$object": fields{"time": moment.Format(time.RFC3339Nano)}}
	}
	seen := fields{}
	for _, field := range reflect.VisibleFields(value.Type()) {
		if part, err := value.FieldByIndexErr(field.Index); err == nil && part.CanInterface() {
			seen[field.Name] = parts.encode(part, depth+1)
		}
	}
	addText(seen, addressable(value).Addr())
	return fields{"$object": seen}
}

// addText notes what String gives, which is often all that shows of a value. An error's wording is not compared.
func addText(seen fields, value reflect.Value) {
	defer func() { _ = recover() }()
	switch it := value.Interface().(type) {
	case error:
	case fmt.Stringer:
		seen["String()"] = encode(reflect.ValueOf(it.String()))
	}
}
