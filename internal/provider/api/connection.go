package api

import (
	"net"
	"time"

	// Kubeconfigs still name this login, and the registry providers take it.
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Connection is a kubeconfig's context, and what is laid over it.
type Connection struct {
	Kubeconfig, Context string
	// Kubeconfigs are merged as kubectl merges them, if there is no Kubeconfig.
	Kubeconfigs []string
	Server      clientcmdapi.Cluster
	User        clientcmdapi.AuthInfo
}

const dialTimeout = 10 * time.Second

// config reads nothing but the named files: no variable, and no pod's service account, can lead to another cluster.
func (c Connection) config() (*rest.Config, error) {
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: c.Kubeconfig, Precedence: c.Kubeconfigs}
	loaded, err := rules.Load()
	if err != nil {
		return nil, err
	}
	overrides := &clientcmd.ConfigOverrides{CurrentContext: c.Context, ClusterInfo: c.Server, AuthInfo: c.User}
	config, err := clientcmd.NewNonInteractiveClientConfig(*loaded, c.Context, overrides, rules).ClientConfig()
	if err != nil {
		return nil, err
	}
	// The client's slots, and the server's own fairness, bound the load.
	config.QPS = -1
	config.UserAgent = FieldManager
	config.WarningHandler = rest.NoWarnings{}
	config.Dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	return config, nil
}
