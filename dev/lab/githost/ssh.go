package githost

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"golang.org/x/crypto/ssh"
)

func (h *Host) startSSH() error {
	_, edKey, edErr := ed25519.GenerateKey(rand.Reader)
	ecKey, ecErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	rsaKey, rsaErr := rsa.GenerateKey(rand.Reader, 2048)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(edErr, ecErr, rsaErr, err); err != nil {
		return err
	}
	h.ssh, h.SSHPort = listener, listener.Addr().(*net.TCPAddr).Port

	config := &ssh.ServerConfig{PublicKeyCallback: h.authenticate}
	for _, key := range []any{edKey, ecKey, rsaKey} {
		signer, err := ssh.NewSignerFromKey(key)
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		config.AddHostKey(signer)
		h.KnownHosts += fmt.Sprintf("[127.0.0.1]:%d %s\n", h.SSHPort, keyText(signer.PublicKey()))
	}
	h.serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			h.serving.Go(func() { h.serveConn(conn, config) })
		}
	})
	return nil
}

// authenticate lets in any registered key. The repository is known only later, from the command.
func (h *Host) authenticate(conn ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
	text := keyText(key)
	if conn.User() != "git" || len(h.match(func(k deployKey) bool { return bareKey(k.PublicKey) == text && !k.hasExpired() })) == 0 {
		return nil, errors.New("unknown key")
	}
	return &ssh.Permissions{Extensions: map[string]string{"key": text}}, nil
}

func (h *Host) serveConn(conn net.Conn, config *ssh.ServerConfig) {
	done := make(chan struct{})
	defer close(done)
	go func() {
		select {
		case <-h.stopped:
		case <-done:
		}
		conn.Close()
	}()

	server, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		if offer.ChannelType() != "session" {
			_ = offer.Reject(ssh.UnknownChannelType, "only Git is served")
			continue
		}
		if channel, requests, err := offer.Accept(); err == nil {
			h.serving.Go(func() { h.serveChannel(channel, requests, server.Permissions.Extensions["key"]) })
		}
	}
}

func (h *Host) serveChannel(channel ssh.Channel, requests <-chan *ssh.Request, key string) {
	defer channel.Close()
	for request := range requests {
		var exec struct{ Command string }
		ok := request.Type == "exec" && ssh.Unmarshal(request.Payload, &exec) == nil
		_ = request.Reply(ok, nil)
		if !ok {
			continue
		}
		go ssh.DiscardRequests(requests)
		var exit struct{ Status uint32 }
		if err := h.serveGit(channel, exec.Command, key); err != nil {
			fmt.Fprintln(channel.Stderr(), "ERROR:", err)
			exit.Status = 1
		}
		_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(exit))
		return
	}
}

func (h *Host) serveGit(channel ssh.Channel, command, key string) error {
	service, path, _ := strings.Cut(command, " ")
	push := service == "git-receive-pack"
	if !push && service != "git-upload-pack" {
		return errors.New("only Git is served")
	}
	repo := repoName(strings.Trim(path, "'"))
	grants := h.match(func(k deployKey) bool { return k.repo == repo && bareKey(k.PublicKey) == key })
	if len(grants) == 0 || !h.exists(repo) {
		return errors.New("repository not found")
	}
	if push && !grants[0].CanPush {
		return errors.New("this deploy key is read-only")
	}

	cmd := h.command(strings.TrimPrefix(service, "git-"), h.path(repo))
	cmd.Stdout, cmd.Stderr = channel, channel.Stderr()
	// With cmd.Stdin, Run would wait for an end of input that some clients never send.
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(stdin, channel)
		stdin.Close()
	}()
	return cmd.Run()
}
