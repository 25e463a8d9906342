package plugin

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/net/http2"
)

// serverName is the name in the certificate that a provider makes for itself.
const serverName = "localhost"

// identity makes the only certificate that the provider will accept, so that nobody
// else can use its socket, wherever that is. It returns none if TLS is not to be used.
func (l Launch) identity() ([]tls.Certificate, error) {
	if l.Confined || l.Env.Get("TF_DISABLE_PLUGIN_TLS") != "" {
		return nil, nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: serverName},
		DNSNames:              []string{serverName},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(1, 0, 0),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}, err
}

// greeting returns the variables by which a provider knows that an engine started it.
func greeting(l Launch, identity []tls.Certificate) []string {
	settings := []string{
		"TF_PLUGIN_MAGIC_COOKIE=d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		"PLUGIN_PROTOCOL_VERSIONS=5,6",
		"PLUGIN_MIN_PORT=10000",
		"PLUGIN_MAX_PORT=25000",
		"PLUGIN_UNIX_SOCKET_DIR=" + l.SocketDir,
	}
	if identity == nil {
		return settings
	}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: identity[0].Certificate[0]})
	return append(settings, "PLUGIN_CLIENT_CERT="+string(certificate))
}

// A handshake is the line with which a provider says where it listens:
//
//	1|PROTOCOL|NETWORK|ADDRESS|grpc|CERTIFICATE
type handshake struct {
	protocol         Protocol
	network, address string
	certificate      *x509.Certificate // nil if it does not use TLS
}

func parseHandshake(line string) (handshake, error) {
	if line == "" {
		return handshake{}, errors.New("it ended before its handshake")
	}
	parts := strings.Split(strings.TrimSpace(line), "|")
	if len(parts) < 5 || parts[0] != "1" || parts[4] != "grpc" {
		return handshake{}, fmt.Errorf("its first line is no provider's handshake: %.100q", line)
	}
	protocol, known := map[string]Protocol{"5": 5, "6": 6}[parts[1]]
	if !known {
		return handshake{}, fmt.Errorf("it speaks protocol %s, not 5 or 6", parts[1])
	}
	h := handshake{protocol: protocol, network: parts[2], address: parts[3]}
	if len(parts) < 6 || parts[5] == "" {
		return h, nil
	}
	der, err := base64.RawStdEncoding.DecodeString(parts[5])
	if err != nil {
		return handshake{}, fmt.Errorf("reading its certificate: %w", err)
	}
	h.certificate, err = x509.ParseCertificate(der)
	return h, err
}

// from returns the handshake of a provider that runs in dir, with its socket's path
// made absolute. The path is relative under a relative TMPDIR.
func (h handshake) from(dir string) handshake {
	if h.network == "unix" && !filepath.IsAbs(h.address) {
		h.address = filepath.Join(dir, h.address)
	}
	return h
}

func (p *Process) connect(ctx context.Context, line string, l Launch, identity []tls.Certificate) error {
	h, err := parseHandshake(line)
	if err != nil {
		return err
	}
	h = h.from(l.Dir)
	if h.network == "unix" {
		p.socket = h.address
		p.Confined = filepath.Dir(p.socket) == l.SocketDir
	}
	if l.Confined && !p.Confined {
		return fmt.Errorf("it listens on %s, where others could reach it", h.address)
	}

	p.Protocol = h.protocol
	conn, err := h.dial(ctx, identity)
	if err != nil {
		return err
	}
	p.conn, err = (&http2.Transport{AllowHTTP: true, DisableCompression: true}).NewClientConn(conn)
	return err
}

func (h handshake) dial(ctx context.Context, identity []tls.Certificate) (net.Conn, error) {
	if h.certificate == nil {
		return new(net.Dialer).DialContext(ctx, h.network, h.address)
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(h.certificate)
	config := &tls.Config{Certificates: identity, RootCAs: trusted, ServerName: serverName, NextProtos: []string{http2.NextProtoTLS}}
	return (&tls.Dialer{Config: config}).DialContext(ctx, h.network, h.address)
}
