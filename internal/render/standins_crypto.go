package render

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"reflect"
	"slices"
	"text/template"
)

// A certificate has the fields of sprig's, whose type is not exported.
type certificate struct{ Cert, Key string }

// Keys and certificates are real, since a template may hand them to buildCustomCert.
// They are Ed25519, which is quick and needs no randomness. One RSA key takes up to seconds.
// A signer is of type any, because it can be sprig's certificate or ours.
func (s *standIns) cryptoFunctions() template.FuncMap {
	return template.FuncMap{
		"encryptAES":    s.encryptAES,
		"genPrivateKey": s.privateKey,
		"genCA": func(name string, days int) (certificate, error) {
			return s.certificate(name, nil, nil, days, nil, s.privateKey(""))
		},
		"genCAWithKey": func(name string, days int, key string) (certificate, error) {
			return s.certificate(name, nil, nil, days, nil, key)
		},
		"genSelfSignedCert": func(name string, ips, hosts []any, days int) (certificate, error) {
			return s.certificate(name, ips, hosts, days, nil, s.privateKey(""))
		},
		"genSelfSignedCertWithKey": func(name string, ips, hosts []any, days int, key string) (certificate, error) {
			return s.certificate(name, ips, hosts, days, nil, key)
		},
		"genSignedCert": func(name string, ips, hosts []any, days int, signer any) (certificate, error) {
			return s.certificate(name, ips, hosts, days, signer, s.privateKey(""))
		},
		"genSignedCertWithKey": s.certificate,
	}
}

func (s *standIns) privateKey(algorithm string) string {
	if !slices.Contains([]string{"", "rsa", "dsa", "ecdsa", "ed25519"}, algorithm) {
		return "Unknown type " + algorithm // sprig's result, which is no error
	}
	der, _ := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(s.bytes(ed25519.SeedSize))) // fails only for an unknown type
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func (s *standIns) certificate(name string, ips, hosts []any, days int, signer any, key string) (certificate, error) {
	// sprig checks the arguments, and writes the key in its own form. Its certificate is random, and is dropped.
	var arguments []reflect.Value
	for _, argument := range []any{name, ips, hosts, days, key} {
		arguments = append(arguments, reflect.ValueOf(argument))
	}
	results := reflect.ValueOf(sprigs()["genSelfSignedCertWithKey"]).Call(arguments)
	if err, failed := results[1].Interface().(error); failed {
		return certificate{}, err
	}

	signingKey := ed25519.NewKeyFromSeed(s.bytes(ed25519.SeedSize, name, ips, hosts, days, signer, key))
	fields := &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: firstTime, NotAfter: secondTime}
	der, err := x509.CreateCertificate(nil, fields, fields, signingKey.Public(), signingKey)
	return certificate{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		Key:  results[0].FieldByName("Key").String(),
	}, err
}

// encryptAES gives what decryptAES takes: the initial vector, then the padded text in CBC mode.
func (s *standIns) encryptAES(password, text string) string {
	if text == "" {
		return ""
	}
	var key [32]byte
	copy(key[:], password)
	block, _ := aes.NewCipher(key[:]) // fails only for a key of the wrong length

	padding := aes.BlockSize - len(text)%aes.BlockSize
	data := append([]byte(text), bytes.Repeat([]byte{byte(padding)}, padding)...)
	vector := s.bytes(aes.BlockSize)
	cipher.NewCBCEncrypter(block, vector).CryptBlocks(data, data)
	return base64.StdEncoding.EncodeToString(slices.Concat(vector, data))
}
