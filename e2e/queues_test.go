//go:build cluster

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

const accessKeyID = "AKIDFORTHEQUEUE"

// queueService fakes as much of STS and SQS as the real aws provider needs to make one queue.
type queueService struct {
	// env points the provider here.
	env        []string
	base       string
	mutex      sync.Mutex
	attributes map[string]string
}

func (p *project) startQueueService() *queueService {
	q := &queueService{}
	server := httptest.NewServer(q)
	p.Cleanup(server.Close)
	q.base, q.env = server.URL, []string{"AWS_ENDPOINT_URL=" + server.URL}
	return q
}

func (q *queueService) url(name string) string { return q.base + "/123456789012/" + name }

func (q *queueService) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if !strings.Contains(request.Header.Get("Authorization"), accessKeyID) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	var call struct {
		QueueName  string
		Attributes map[string]string
	}
	_ = json.NewDecoder(request.Body).Decode(&call)
	answer := map[string]any{}
	switch request.Header.Get("X-Amz-Target") {
	case "":
		_, _ = fmt.Fprint(w,
			`<GetCallerIdentityResponse><GetCallerIdentityResult><Arn>arn:aws:iam::123456789012:user/test</Arn><Account>123456789012</Account></GetCallerIdentityResult></GetCallerIdentityResponse>`)
		return
	case "AmazonSQS.CreateQueue":
		q.attributes, answer["QueueUrl"] = call.Attributes, q.url(call.QueueName)
	case "AmazonSQS.GetQueueAttributes":
		answer["Attributes"] = q.attributes
	}
	_ = json.NewEncoder(w).Encode(answer)
}
