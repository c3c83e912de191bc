// Package connect is a client for the few calls of Spark Connect that decant makes.
// They are gRPC, which is framed messages over the standard library's HTTP/2.
package connect

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"decant/engine"
)

const (
	dialTimeout = 10 * time.Second
	// A connection that has been silent this long is pinged, and is lost if no answer comes.
	// Spark hangs up on a client that pings more often than every five minutes.
	pingAfter       = 310 * time.Second
	farewellTimeout = 10 * time.Second
	maxMessageBytes = 1 << 30
)

// Client is one session on a cluster. It is safe for use from many goroutines.
type Client struct {
	address   Address
	transport *http.Transport
	session   string
	reached   atomic.Bool

	mu      sync.Mutex
	secrets []string
}

// New returns a client. It connects on first use.
func New(address Address) *Client {
	var protocols http.Protocols
	protocols.SetHTTP2(address.tls)
	protocols.SetUnencryptedHTTP2(!address.tls)
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	c := &Client{address: address, session: fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])}
	c.transport = &http.Transport{
		Protocols: &protocols, HTTP2: &http.HTTP2Config{SendPingTimeout: pingAfter}, DisableCompression: true,
		DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext, TLSHandshakeTimeout: dialTimeout,
	}
	c.hide(address.token)
	return c
}

// Close ends the session, which stops whatever it still runs on the cluster.
func (c *Client) Close() {
	c.farewell("ReleaseSession", c.request())
	c.transport.CloseIdleConnections()
}

// farewell makes a call that has to go out even though the work's context has ended.
func (c *Client) farewell(method string, request message) {
	if c.reached.Load() {
		ctx, cancel := context.WithTimeout(context.Background(), farewellTimeout)
		defer cancel()
		_ = c.call(ctx, method, request, nil) // nothing more can be done for a cluster that does not answer
	}
}

// request returns the fields that every request starts with.
func (c *Client) request() message {
	const sessionID, userContext, userID = 1, 2, 1
	return message{}.text(sessionID, c.session).with(userContext, message{}.text(userID, c.address.user))
}

// Configure sets options of the session.
func (c *Client) Configure(ctx context.Context, settings map[string]string) error {
	const operation, set, pairs = 3, 1, 1
	return c.call(ctx, "Config", c.request().with(operation, message{}.with(set, message{}.pairs(pairs, settings))), nil)
}

// View gives a database a name for queries to read it by.
func (c *Client) View(ctx context.Context, name string, from Store) error {
	c.hide(from.Options["password"])
	return c.execute(ctx, viewPlan(name, from), nil)
}

// Write has the cluster write rows to a store.
func (c *Client) Write(ctx context.Context, rows Relation, to Store, mode SaveMode) error {
	c.hide(to.Options["password"])
	return c.execute(ctx, writePlan(rows, to, mode), nil)
}

// Query passes visit the rows of a relation whose columns are all strings. It may keep the batches.
func (c *Client) Query(ctx context.Context, rows Relation, visit engine.Emit) error {
	return c.execute(ctx, message{}.with(planRoot, rows), func(response message) error {
		const arrowBatch, data = 2, 2
		part, err := response.get(arrowBatch)
		if err == nil {
			part, err = part.get(data)
		}
		if err != nil {
			return c.lost(err)
		}
		batches, err := decodeArrow(part)
		if unread, ok := errors.AsType[unreadArrow](err); ok {
			return fmt.Errorf("%s sent %w", c.address, unread)
		}
		if err != nil {
			return c.lost(err)
		}
		for _, batch := range batches {
			if batch.Rows == 0 {
				continue
			}
			if err := visit(batch); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Client) execute(ctx context.Context, plan message, visit func(message) error) error {
	const planField, interruptType, interruptAll = 3, 4, 1
	err := c.call(ctx, "ExecutePlan", c.request().with(planField, plan), visit)
	if _, ended := errors.AsType[*Failure](err); err != nil && !ended { // hanging up leaves a job running
		c.farewell("Interrupt", c.request().number(interruptType, interruptAll))
	}
	return err
}

// call makes one gRPC call, and passes visit each message of its answer.
func (c *Client) call(ctx context.Context, method string, request message, visit func(message) error) error {
	target := url.URL{Scheme: "http", Host: c.address.hostPort, Path: "/spark.connect.SparkConnectService/" + method}
	if c.address.tls {
		target.Scheme = "https"
	}
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(request))), request...)
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(frame))
	if err != nil {
		return err
	}
	post.Header = http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}, "User-Agent": {"decant"}}
	if c.address.token != "" {
		post.Header.Set("Authorization", "Bearer "+c.address.token)
	}
	response, err := c.transport.RoundTrip(post)
	if err != nil {
		return cmp.Or(ctx.Err(), c.lost(err))
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	if response.StatusCode != http.StatusOK {
		return c.lost(fmt.Errorf("it answered with HTTP status %s", response.Status))
	}
	c.reached.Store(true)
	for {
		answer, err := readFrame(response.Body)
		if err == io.EOF { //nolint:errorlint // only an unwrapped EOF falls between two frames
			return c.outcome(response)
		}
		if err != nil {
			return cmp.Or(ctx.Err(), c.lost(err))
		}
		if visit == nil {
			continue
		}
		if err := visit(answer); err != nil {
			return err
		}
	}
}

func readFrame(from io.Reader) (message, error) {
	var prefix [5]byte
	if _, err := io.ReadFull(from, prefix[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix[1:])
	if prefix[0] != 0 || size > maxMessageBytes {
		return nil, errGarbled
	}
	frame := make(message, size)
	if _, err := io.ReadFull(from, frame); err != nil {
		return nil, fmt.Errorf("its answer broke off: %w", err)
	}
	return frame, nil
}

// Failure is the cluster's own report that a call has failed. It holds no password.
type Failure struct {
	Message string
}

func (f *Failure) Error() string { return f.Message }

// outcome reads a call's status, which comes with the headers if no message does.
func (c *Client) outcome(response *http.Response) error {
	const ok, unavailable, unauthenticated = "0", "14", "16"
	field := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	text := field("Grpc-Message")
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	text = c.scrub(text)
	switch field("Grpc-Status") {
	case ok:
		return nil
	case "":
		return c.lost(errGarbled)
	case unavailable:
		return c.lost(errors.New(text))
	case unauthenticated:
		c.reached.Store(false)
		return fmt.Errorf("%s wants a valid token, in %s or as ;token= in its URL: %s", c.address, TokenVariable, text)
	}
	return &Failure{Message: text}
}

func (c *Client) lost(err error) error {
	if c.reached.Load() {
		return fmt.Errorf("lost the connection to %s: %w", c.address, err)
	}
	return fmt.Errorf("cannot reach Spark Connect at %s: %w", c.address, err)
}

// hide keeps a secret out of the errors that the client returns.
func (c *Client) hide(secret string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if secret != "" {
		c.secrets = append(c.secrets, secret)
	}
}

func (c *Client) scrub(text string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, secret := range c.secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}
