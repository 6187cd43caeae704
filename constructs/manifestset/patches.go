package manifestset

// Patch changes some objects.
type Patch struct{}
