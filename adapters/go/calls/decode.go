package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// decode makes a value of the wanted type from an argument. null is the zero value.
func (earlier results) decode(given any, wanted reflect.Type) reflect.Value {
	value := reflect.New(wanted).Elem()
	if given != nil && !earlier.fill(value, given) {
		text, _ := json.Marshal(given)
		misfit("%.200s does not fit %s.", text, wanted)
	}
	return value
}

func (earlier results) fill(value reflect.Value, given any) bool {
	tag, content := tagOf(given)
	switch tag {
	case "$result":
		position, _ := strconv.Atoi(fmt.Sprint(content))
		result := earlier.at(position)
		return assign(value, result) || assign(value, result.Addr()) ||
			(result.Kind() == reflect.Pointer || result.Kind() == reflect.Interface) && assign(value, result.Elem())
	case "$bytes":
		given, _ = base64.StdEncoding.DecodeString(fmt.Sprint(content))
	case "$integer", "$number", "$float":
		given = json.Number(fmt.Sprint(content))
	case "$object", "$literal", "$tuple", "$date", "$set", "$regex":
		given = content
	case "$function":
		return earlier.fillCallback(value, content)
	case "":
	default:
		return false
	}
	of, kind := value.Type(), value.Kind()
	if kind == reflect.Pointer {
		value.Set(reflect.New(of.Elem()))
		return earlier.fill(value.Elem(), given)
	}
	if kind == reflect.Interface {
		return assign(value, earlier.decode(given, naturalType(given, tag)))
	}
	switch it := given.(type) {
	case bool:
		return kind == reflect.Bool && convert(value, it)
	case json.Number:
		return fillNumber(value, string(it))
	case []byte:
		return (kind == reflect.String || kind == reflect.Slice) && convert(value, it)
	case string:
		if kind == reflect.String || kind == reflect.Slice {
			return convert(value, it)
		}
		parser, ok := value.Addr().Interface().(interface{ UnmarshalText([]byte) error })
		return ok && parser.UnmarshalText([]byte(it)) == nil
	case []any:
		if kind == reflect.Slice {
			value.Set(reflect.MakeSlice(of, len(it), len(it)))
		} else if kind != reflect.Array || value.Len() != len(it) {
			return false
		}
		for at, item := range it {
			value.Index(at).Set(earlier.decode(item, of.Elem()))
		}
		return true
	case fields:
		return kind == reflect.Map && earlier.fillMap(value, it) || kind == reflect.Struct && earlier.fillStruct(value, it)
	}
	return false
}

func (earlier results) fillMap(value reflect.Value, given fields) bool {
	of := value.Type()
	value.Set(reflect.MakeMap(of))
	for text, item := range given {
		key := reflect.New(of.Key()).Elem()
		if !fillNumber(key, text) && !earlier.fill(key, text) {
			return false
		}
		value.SetMapIndex(key, earlier.decode(item, of.Elem()))
	}
	return true
}

func (earlier results) fillStruct(value reflect.Value, given fields) bool {
	for name, item := range given {
		if port != nil {
			name = nativeField(value.Type(), name)
		}
		found, ok := value.Type().FieldByName(name)
		if !ok {
			return false
		}
		field, err := value.FieldByIndexErr(found.Index)
		if err != nil || !field.CanSet() {
			return false
		}
		field.Set(earlier.decode(item, field.Type()))
	}
	return true
}

func fillNumber(value reflect.Value, text string) bool {
	switch {
	case value.CanInt():
		number, err := strconv.ParseInt(text, 10, value.Type().Bits())
		return err == nil && convert(value, number)
	case value.CanUint():
		number, err := strconv.ParseUint(text, 10, value.Type().Bits())
		return err == nil && convert(value, number)
	case value.CanFloat():
		number, err := strconv.ParseFloat(text, value.Type().Bits())
		return err == nil && convert(value, number)
	}
	return false
}

// naturalType is what an argument becomes where the parameter is `any`.
func naturalType(given any, tag string) reflect.Type {
	number, ok := given.(json.Number)
	if !ok {
		return reflect.TypeOf(given)
	}
	if _, err := number.Int64(); err == nil && tag != "$float" && tag != "$number" {
		return reflect.TypeOf(0)
	}
	return reflect.TypeOf(0.0)
}

func tagOf(given any) (string, any) {
	object, _ := given.(fields)
	for key, content := range object {
		if len(object) == 1 && strings.HasPrefix(key, "$") {
			return key, content
		}
	}
	return "", nil
}

func assign(variable, value reflect.Value) bool {
	fits := value.IsValid() && value.Type().AssignableTo(variable.Type())
	if fits {
		variable.Set(value)
	}
	return fits
}

func convert(variable reflect.Value, given any) bool {
	value := reflect.ValueOf(given)
	return value.CanConvert(variable.Type()) && assign(variable, value.Convert(variable.Type()))
}
