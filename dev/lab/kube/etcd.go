package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// etcdRequest names a key, or a range of them, for etcd's JSON gateway.
type etcdRequest struct {
	Key      []byte `json:"key"`
	Value    []byte `json:"value,omitempty"`
	RangeEnd []byte `json:"range_end,omitempty"`
	KeysOnly bool   `json:"keys_only,omitempty"`
}

type etcdEntry struct {
	Key, Value []byte
	Revision   int64 `json:"mod_revision,string"`
}

type etcdAnswer struct {
	Header struct {
		Revision int64 `json:"revision,string"`
	}
	Entries []etcdEntry `json:"kvs"`
}

// everyObject is the range in which the API server stores.
func everyObject(keysOnly bool) etcdRequest {
	return etcdRequest{Key: []byte("/registry/"), RangeEnd: []byte("/registry0"), KeysOnly: keysOnly}
}

// callEtcd takes the method range, put or deleterange.
func (c *Cluster) callEtcd(ctx context.Context, method string, request etcdRequest) (answer etcdAnswer, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return answer, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.etcdURL+"/v3/kv/"+method, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if err != nil {
		return answer, err
	}
	if response.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("etcd: %s %s: %s", method, request.Key, body)
	}
	err = json.Unmarshal(body, &answer)
	return answer, err
}
