package cdk

import (
	"errors"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/constructs/value"
)

// These are the top bits of the floats in which cdktf hides tokens.
const numberTokenBits, numberListTokenBits = 0xfdff, 0xfbff

var (
	errListToken = errors.New("holds a token for a whole list where only its items can be; " +
		"use cdktf's Fn_Element, Fn_Join or Fn_Concat")
	errMapToken = errors.New("holds a token for a whole map where only its entries can be; use cdktf's Fn_Lookup or Fn_Merge")
)

// wholeToken stands for a token of any type but string.
func wholeToken(token any) string { return expr.Expr(*cdktf.Token_AsString(token, nil)).Value() }

func holdsToken(text string, sign string) bool { return strings.Contains(text, sign+"{TfToken[") }

// isObjectToken also knows a token of type any, such as a variable's Value: a bare proxy of jsii's with no methods.
func isObjectToken(v reflect.Value) bool {
	_, isToken := v.Interface().(cdktf.IResolvable)
	return isToken || v.Kind() == reflect.Pointer && strings.Contains(v.Type().Elem().PkgPath(), "/jsii-runtime-go/")
}

// A number token that %v or %f has printed starts with these digits.
const printedNumberStart = "1095622"

var printedNumber = regexp.MustCompile(`-8\.` + printedNumberStart + `\d+e\+298|-8` + printedNumberStart + `\d{291}(\.0+)?`)

// settleText turns the number tokens printed in text into string tokens, and refuses lists and maps there.
func settleText(text string) (string, error) {
	switch {
	case holdsToken(text, "#"):
		return text, errListToken
	case holdsToken(text, "&"):
		return text, errMapToken
	case !strings.Contains(text, printedNumberStart):
		return text, nil
	}
	return printedNumber.ReplaceAllStringFunc(text, func(printed string) string {
		number, _ := strconv.ParseFloat(printed, 64)
		return *cdktf.Token_AsString(number, nil)
	}), nil
}

// Settle replaces a config with a copy, so that the user may go on to change its lists and maps, and settles
// its text. What it holds as any is left to ToMap.
func Settle(config any) error {
	if config == nil {
		return nil
	}
	var problems problem.List
	target := reflect.ValueOf(config).Elem()
	target.Set(deepCopy("", target, 0, func(field string, v reflect.Value) (reflect.Value, bool) {
		if v.Kind() == reflect.String {
			text, err := settleText(v.String())
			problems.Add(field, err)
			return reflect.ValueOf(text), true
		}
		return v, v.Kind() == reflect.Interface || v.Type().Implements(reflect.TypeFor[constructs.IConstruct]())
	}))
	return problems.Err()
}

// markTokens copies a struct for encoding/json, which would write a token that is an object as {}.
func markTokens(v reflect.Value) (marked reflect.Value, err error) {
	marked = deepCopy("", v, 0, func(_ string, v reflect.Value) (reflect.Value, bool) {
		switch {
		case v.Type() == reflect.TypeFor[any]() && isObjectToken(v.Elem()):
			return reflect.ValueOf(wholeToken(v.Interface())), true
		case v.Type() == reflect.TypeFor[cdktf.IResolvable]():
			err = errors.New("holds a token in a struct's field of type IResolvable; give that field the type any")
		case isBytes(v) && holdsToken(string(v.Bytes()), "$"):
			err = errors.New("holds a token in bytes, which would be sent as the token's own name; " +
				"use a string, such as a Secret's StringData")
		case v.Type() == reflect.TypeFor[value.Value]():
			err = errors.New("holds a value.Value, which would be written out as its fields; give a string or a cdktf token")
		}
		return v, isBytes(v)
	})
	return marked, err
}
