package wire

// FluxMark, as a label or an annotation of a live object, makes Flux's kustomize-controller skip that object: when it
// applies, when it prunes, and when a Kustomization is deleted. Every Flux 2 release honours it.
const (
	FluxMark      = "kustomize.toolkit.fluxcd.io/reconcile"
	FluxMarkValue = "disabled"
)
