package api

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// fewestListed is the number of objects of one kind and namespace from which a list is quicker than a request each.
	fewestListed = 4
	// listedPerWanted bounds a list in a namespace that is full of other people's objects.
	listedPerWanted = 20
)

// Survey answers for the metadata of many objects from a few lists.
type Survey struct {
	client *Client
	lists  map[Ref]func() listing
}

type listing struct {
	byName   map[string]*Metadata
	complete bool
}

func shelfOf(ref Ref) Ref {
	ref.Name = ""
	return ref
}

// Survey prepares for questions about these objects. Each list is read when it is first needed.
func (c *Client) Survey(ctx context.Context, refs []Ref) *Survey {
	wanted := map[Ref]int64{}
	for _, ref := range refs {
		wanted[shelfOf(ref)]++
	}
	survey := &Survey{client: c, lists: map[Ref]func() listing{}}
	for shelf, count := range wanted {
		if count >= fewestListed {
			survey.lists[shelf] = sync.OnceValue(func() listing { return c.list(ctx, shelf, count*listedPerWanted) })
		}
	}
	return survey
}

// list returns nothing if it fails: a user may be allowed to get objects and not to list them.
func (c *Client) list(ctx context.Context, shelf Ref, limit int64) listing {
	list, err := on(ctx, c, shelf, func(ctx context.Context, at endpoint) (*metav1.PartialObjectMetadataList, error) {
		return c.metadataAt(at).List(ctx, metav1.ListOptions{Limit: limit})
	})
	if err != nil {
		return listing{}
	}
	found := listing{byName: make(map[string]*Metadata, len(list.Items)), complete: list.Continue == ""}
	for i := range list.Items {
		found.byName[list.Items[i].Name] = &list.Items[i]
	}
	return found
}

// Metadata is as the client's.
func (s *Survey) Metadata(ctx context.Context, ref Ref) (*Metadata, error) {
	if list := s.lists[shelfOf(ref)]; list != nil {
		if found := list(); found.complete || found.byName[ref.Name] != nil {
			return found.byName[ref.Name], nil
		}
	}
	return s.client.Metadata(ctx, ref)
}
