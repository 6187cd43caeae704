package expr_test

import (
	"fmt"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

func ExampleQuote() {
	url := "https://" + expr.Ref("var.host") + "/${path}"
	fmt.Println(expr.Deferred(url))
	fmt.Println(expr.New("lower(%s)", expr.Quote(url)))
	// Output:
	// true
	// lower("https://${var.host}/$${path}")
}

func ExampleBase64() {
	fmt.Println(expr.Base64("admin"))
	fmt.Println(expr.Quote(expr.Base64("admin:" + expr.Ref("var.password"))))
	// Output:
	// YWRtaW4=
	// base64encode("admin:${var.password}")
}
