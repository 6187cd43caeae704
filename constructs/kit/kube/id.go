// Package kube knows Kubernetes objects offline: their identity, scope and built-in types.
package kube

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// GroupKind is a type of object, whatever its version.
type GroupKind struct{ Group, Kind string }

func (k GroupKind) String() string {
	if k.Group == "" {
		return k.Kind
	}
	return k.Kind + "." + k.Group
}

// ParseGroupKind reads the Kind.group form.
func ParseGroupKind(text string) GroupKind {
	kind, group, _ := strings.Cut(text, ".")
	return GroupKind{Group: group, Kind: kind}
}

// Named returns the identity of an object of this kind.
func (k GroupKind) Named(namespace, name string) ID {
	return ID{GroupKind: k, Namespace: namespace, Name: name}
}

// DefaultNamespace is where a namespaced object goes when it names none.
const DefaultNamespace = "default"

// ID is what makes two manifests the same object in a cluster.
type ID struct {
	GroupKind
	Namespace, Name string
}

func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + " " + id.Name
	}
	return id.Kind + " " + id.Namespace + "/" + id.Name
}

// Key is the identity with the default namespace left out. A kind has one scope, so nothing collides,
// and an object keeps its key whether or not its scope is known.
func (id ID) Key() ID {
	if id.Namespace == DefaultNamespace {
		id.Namespace = ""
	}
	return id
}

// Digest hashes the identity. Users' state depends on it: it must never change.
func (id ID) Digest(cluster string) [sha256.Size]byte {
	id = id.Key()
	parts := []string{cluster, id.Group, id.Kind, id.Namespace, id.Name}
	return sha256.Sum256([]byte(strings.Join(parts, "\x00")))
}

const (
	readableLength = 96
	digestBytes    = 5
)

// Label is the object's name in Terraform. The readable part is lossy, so the digest keeps it unique.
// Users' state depends on it: it must never change.
func (id ID) Label(cluster string) string {
	digest := id.Digest(cluster)
	readable := cluster + "_" + id.Kind + "_"
	if namespace := id.Key().Namespace; namespace != "" {
		readable += namespace + "_"
	}
	readable = Slug(readable+id.Name, '_')
	return readable[:min(len(readable), readableLength)] + "_" + hex.EncodeToString(digest[:digestBytes])
}

// Slug lowers text, and puts filler in place of all but letters, digits and dashes.
func Slug(text string, filler rune) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= 'A' && r <= 'Z':
			return r - 'A' + 'a'
		case r >= 'a' && r <= 'z', r >= '0' && r <= '9', r == '-':
			return r
		}
		return filler
	}, text)
}
