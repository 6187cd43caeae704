package githost

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// App is a GitHub App that may read the repositories of one owner.
type App struct {
	ID, InstallationID int
	// PrivateKey is in PEM, as GitHub hands it out.
	PrivateKey string

	owner string
	key   *rsa.PublicKey
}

// InstallApp makes an App. Its API is on the HTTPS server, as that of GitHub Enterprise is.
func (h *Host) InstallApp(owner string) (App, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return App{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	text := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	app := App{ID: 1_000_000 + len(h.apps), InstallationID: 50_000_000 + len(h.apps), PrivateKey: string(text),
		owner: owner, key: &key.PublicKey}
	h.apps = append(h.apps, app)
	return app, nil
}

func (h *Host) routeApps(mux *http.ServeMux) {
	asApp := func(pattern string, serve func(http.ResponseWriter, App)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			h.mu.Lock()
			defer h.mu.Unlock()
			switch i := slices.IndexFunc(h.apps, func(app App) bool { return app.hasSigned(tokenOf(r)) }); {
			case i < 0:
				refuse(w, http.StatusUnauthorized, "A JSON web token could not be decoded")
			case r.PathValue("owner") != h.apps[i].owner && r.PathValue("id") != strconv.Itoa(h.apps[i].InstallationID):
				refuse(w, http.StatusNotFound, "Not Found")
			default:
				serve(w, h.apps[i])
			}
		})
	}
	asApp("GET /api/v3/orgs/{owner}/installation", func(w http.ResponseWriter, app App) {
		reply(w, http.StatusOK, map[string]any{"id": app.InstallationID})
	})
	asApp("POST /api/v3/app/installations/{id}/access_tokens", func(w http.ResponseWriter, app App) {
		token := "ghs_" + rand.Text()
		h.installed[token] = app.owner
		reply(w, http.StatusCreated, map[string]any{"token": token, "expires_at": time.Now().Add(time.Hour).Format(time.RFC3339)})
	})
}

// hasSigned reports whether a JSON web token is the App's own, and still good.
func (a App) hasSigned(token string) bool {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return false
	}
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	var claims struct {
		Issuer string `json:"iss"`
		End    int64  `json:"exp"`
	}
	if json.Unmarshal(payload, &claims) != nil || claims.Issuer != strconv.Itoa(a.ID) || claims.End < time.Now().Unix() {
		return false
	}
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	return rsa.VerifyPKCS1v15(a.key, crypto.SHA256, digest[:], signature) == nil
}
