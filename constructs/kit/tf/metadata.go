package tf

// Labelled is a block that writes one Kubernetes object. Policies can change that object's labels and annotations.
type Labelled interface {
	Block
	// ObjectMetadata returns the block's own fields for them, so that a copy of the block can be given others.
	ObjectMetadata() (labels, annotations *map[string]string)
}

func (s *Secret) ObjectMetadata() (labels, annotations *map[string]string) {
	return &s.Metadata.Labels, &s.Metadata.Annotations
}

func (s *RancherSecret) ObjectMetadata() (labels, annotations *map[string]string) {
	return &s.Labels, &s.Annotations
}

func (s *RancherSecretV2) ObjectMetadata() (labels, annotations *map[string]string) {
	return &s.Labels, &s.Annotations
}
