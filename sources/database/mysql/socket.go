package mysql

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"io"
	"net"

	gomysql "github.com/go-sql-driver/mysql"

	"decant/sources/database/driver"
)

// This file follows the connection phase, as in https://mariadb.com/kb/en/connection/.

const (
	// clientSSL is the capability flag by which a server offers TLS and a client asks for it.
	clientSSL = 0x0800
	// A request for TLS is this many bytes from the start of the client's handshake response.
	sslRequestSize = 32
	// These packets of one byte ask for the server's RSA key, for sha256_password and caching_sha2_password.
	sha256KeyRequest, cachingSHA2KeyRequest = "\x01", "\x02"
)

// socket is a connection that conn and the client library share, and that both see in plain text.
//
// The library could set TLS up, but it would keep the encrypted connection to itself. So the library
// is told of no TLS, and socket switches to it in the middle of the library's login.
type socket struct {
	// Conn is the network connection. Read and Write go through stream, which is Conn or TLS over it.
	net.Conn
	stream io.ReadWriter

	config *tls.Config
	// optional says that a server without TLS will do.
	optional bool
	password string
	// tlsFailure is why TLS could not be set up. The library would report only a bad connection.
	tlsFailure error

	phase phase
	// unread is the rest of a login packet that the library has begun to read.
	unread []byte
}

// phase is how far the switch to TLS has come.
type phase uint8

const (
	awaitingGreeting phase = iota
	awaitingResponse       // the server offers TLS, and the library is about to answer
	authenticating         // the request for TLS took a sequence number that the library does not know of
	transparent            // bytes pass unchanged
)

func newSocket(e driver.Endpoint) (*socket, error) {
	config, optional, err := tlsConfig(e)
	s := &socket{config: config, optional: optional, password: e.Password}
	if config == nil {
		s.phase = transparent
	}
	return s, err
}

// dial is the library's DialFunc.
func (s *socket) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	s.Conn, s.stream = conn, conn
	return s, nil
}

func (s *socket) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		if s.phase == transparent {
			return s.stream.Read(p)
		}
		packet, err := s.readLoginPacket()
		if err != nil {
			return 0, err
		}
		s.unread = packet
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// readLoginPacket returns the server's next packet as the library expects it.
func (s *socket) readLoginPacket() ([]byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(s.stream, header[:]); err != nil {
		return nil, err
	}
	content := make([]byte, binary.LittleEndian.Uint32(header[:])&fullPacket)
	if _, err := io.ReadFull(s.stream, content); err != nil {
		return nil, err
	}
	sequence := header[headerSize-1]
	switch {
	case s.phase != awaitingGreeting:
		sequence--
		if bytes.HasPrefix(content, []byte{okMark}) {
			s.phase = transparent
		}
	case offersTLS(content):
		s.phase = awaitingResponse
		// The library would put this method's request for a key inside its handshake response. Under another
		// method's name, the server switches to the account's own, and the request comes in a packet by itself.
		content = bytes.Replace(content, []byte("\x00sha256_password"), []byte("\x00mysql_native_password"), 1)
	case s.optional || bytes.HasPrefix(content, []byte{errorMark}): // the library reports an error and sends nothing
		s.phase = transparent
	default:
		s.tlsFailure = gomysql.ErrNoTLS
		return nil, s.tlsFailure
	}
	return newPacket(sequence, content), nil
}

func offersTLS(greeting []byte) bool {
	// The flags follow the server's version, a connection id, eight bytes of the scramble and a filler.
	const flagsAt = 4 + 8 + 1
	_, rest, _ := bytes.Cut(greeting, []byte{0})
	return len(rest) >= flagsAt+2 && greeting[0] != errorMark && binary.LittleEndian.Uint16(rest[flagsAt:])&clientSSL != 0
}

// Write relies on the library to write each login packet in one call, and fails if it does not.
func (s *socket) Write(p []byte) (int, error) {
	if s.phase == transparent {
		return s.stream.Write(p)
	}
	if len(p) < headerSize || int(binary.LittleEndian.Uint32(p)&fullPacket) != len(p)-headerSize {
		return 0, gomysql.ErrMalformPkt
	}
	sequence := p[headerSize-1]
	content := bytes.Clone(p[headerSize:])
	switch {
	case s.phase != authenticating:
		s.tlsFailure = s.startTLS(sequence, content)
		if s.tlsFailure != nil {
			return 0, s.tlsFailure
		}
	case string(content) == sha256KeyRequest || string(content) == cachingSHA2KeyRequest:
		// Over TLS the server sends no key, and expects the password itself.
		content = append([]byte(s.password), 0)
	}
	if _, err := s.stream.Write(newPacket(sequence+1, content)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// startTLS sets the flag for TLS in the library's handshake response, and secures the stream that is to carry it.
func (s *socket) startTLS(sequence byte, response []byte) error {
	if len(response) < sslRequestSize {
		return gomysql.ErrMalformPkt
	}
	binary.LittleEndian.PutUint16(response, binary.LittleEndian.Uint16(response)|clientSSL)
	if _, err := s.Conn.Write(newPacket(sequence, response[:sslRequestSize])); err != nil {
		return err
	}
	secured := tls.Client(s.Conn, s.config)
	s.stream = secured
	s.phase = authenticating
	return secured.Handshake() // the library closes the socket if its context ends
}
