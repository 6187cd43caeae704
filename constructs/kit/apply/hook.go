package apply

// Hook places a chart's hook in the order.
type Hook struct{}
