package manifestset

// Chart is a Helm chart as a source of objects.
type Chart struct{}
