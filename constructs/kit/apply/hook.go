package apply

// Hook places an object of a chart that has hooks in the order. Every object of such a chart has one.
type Hook struct {
	// Chart is the same for the objects of one chart, and for no others in the stack.
	Chart string
	// Step is the object's turn. It waits for those of its chart with a lower one, unless they need it.
	Step int
	// IsHook is true of the hooks themselves. Each has a Step to itself.
	IsHook bool
}
