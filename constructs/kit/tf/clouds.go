package tf

// GKECluster is the data source google_container_cluster.
type GKECluster struct {
	Meta
	Name     string `json:"name"`
	Location string `json:"location"`
	Project  string `json:"project,omitempty"`
}

func (*GKECluster) Type() string { return "google_container_cluster" }

// GoogleLogin is the ephemeral resource google_client_config.
type GoogleLogin struct{ Meta }

func (*GoogleLogin) Type() string { return "google_client_config" }

// EKSCluster is the data source aws_eks_cluster.
type EKSCluster struct {
	Meta
	Name string `json:"name"`
}

func (*EKSCluster) Type() string { return "aws_eks_cluster" }

// EKSLogin is the ephemeral resource aws_eks_cluster_auth.
type EKSLogin struct {
	Meta
	Name string `json:"name"`
}

func (*EKSLogin) Type() string { return "aws_eks_cluster_auth" }
