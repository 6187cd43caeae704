package engine

import "github.com/fluxstack/fluxstack/constructs/kit/tf"

// Order is what plan has settled for one cluster.
type Order struct {
	// Placed holds every object of the cluster.
	Placed map[*Object]Placed
	// Resources lists all of the cluster's that are in the order.
	Resources []*tf.Resource
	// First is the depends_on of a resource that waits for nothing but what the cluster does.
	First []string
	// Last is the depends_on of a resource that waits for every object and release.
	Last   []string
	Groups []*Group
}

// Group is the Grouped objects that share a resource.
type Group struct {
	Resource *tf.Resource
	Members  []*Member
	// DependsOn lists the addresses of what comes just before the group, and Tokens the user's own things that do.
	DependsOn, Tokens []string
	// Earlier lists the resources of the stack that come before it, at any distance.
	Earlier []*tf.Resource
	// Servers lists the addresses of the releases among them, and of the user's own resources that come before it.
	Servers []string
}

// Member is an object of a group, and its edges to the members of any group of the cluster.
type Member struct {
	*Object
	// After lists the objects that it waits for one by one, and AfterGates the gates through which it waits for more.
	After      []*Object
	AfterGates []string
	// Gates lists the gates that wait for it.
	Gates []string
	// Needed lists those of its Needs that it waits for, in either way.
	Needed []*Object
}
