// Package sparktest starts a private Spark master, worker and Connect server for tests.
package sparktest

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// The environment variables that name Spark: the folder that it is installed in, or a
// cluster that is running on this machine, which saves starting one for each test run.
const (
	HomeVariable = "DECANT_TEST_SPARK_HOME"
	URLVariable  = "DECANT_TEST_SPARK_URL"
)

// jdbcDrivers are those of Debian's libmariadb-java and libpostgresql-jdbc-java.
var jdbcDrivers = []string{"/usr/share/java/mariadb-java-client.jar", "/usr/share/java/postgresql.jar"}

type cluster struct {
	home, folder string
	processes    []*exec.Cmd
}

// The tests of one process share one cluster, since it takes many seconds to start.
var (
	running cluster
	started = sync.OnceValues(running.start)
)

// URL returns the address of the cluster, with its token, and starts it if need be.
// Where no Spark is named the test is skipped, except in CI.
func URL(t testing.TB) string {
	t.Helper()
	if url := os.Getenv(URLVariable); url != "" {
		return url
	}
	if os.Getenv(HomeVariable) == "" && os.Getenv("CI") == "" {
		t.Skipf("it needs Spark: set %s to the folder that has bin/spark-submit, as .ci/run does", HomeVariable)
	}
	url, err := started()
	if err != nil {
		t.Fatal(err)
	}
	return url
}

// Stop ends the cluster, if one was started. TestMain calls it.
func Stop() {
	for _, process := range slices.Backward(running.processes) {
		_ = process.Process.Signal(syscall.SIGTERM) // the worker ends its executor
		_ = process.Wait()
	}
	if running.folder != "" {
		os.RemoveAll(running.folder)
	}
}

const settings = `spark.master.rest.enabled false
spark.ui.enabled false
spark.driver.host 127.0.0.1
spark.driver.bindAddress 127.0.0.1
spark.connect.grpc.binding.address 127.0.0.1
spark.connect.grpc.binding.port %s
spark.connect.authenticate.token %s
spark.sql.catalogImplementation in-memory
spark.sql.shuffle.partitions 3
spark.sql.adaptive.coalescePartitions.enabled false
spark.task.maxFailures 1
spark.driver.memory 2g
spark.executor.memory 1g
spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=400m -Xmn600m
spark.executor.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=400m -Xmn600m
`

func (c *cluster) start() (url string, err error) {
	const token = "only-for-tests"
	c.home = os.Getenv(HomeVariable)
	if c.home == "" {
		return "", errors.New(HomeVariable + " is not set")
	}
	c.folder, err = os.MkdirTemp("", "decant-spark")
	if err != nil {
		return "", err
	}
	ports, err := freePorts(4)
	if err != nil {
		return "", err
	}
	masterPort, masterPagePort, workerPagePort, connectPort := ports[0], ports[1], ports[2], ports[3]
	if err := os.WriteFile(filepath.Join(c.folder, "spark-defaults.conf"), fmt.Appendf(nil, settings, connectPort, token), 0o600); err != nil {
		return "", err
	}
	const deploy = "org.apache.spark.deploy."
	master := "spark://127.0.0.1:" + masterPort
	if err := c.run("ALIVE", "spark-class", deploy+"master.Master",
		"--host", "127.0.0.1", "--port", masterPort, "--webui-port", masterPagePort); err != nil {
		return "", err
	}
	if err := c.run("Successfully registered", "spark-class", deploy+"worker.Worker",
		"--host", "127.0.0.1", "--webui-port", workerPagePort, "-c", "2", "-m", "2g", "-d", "work", master); err != nil {
		return "", err
	}
	err = c.run("Spark Connect server started", "spark-submit", "--master", master,
		"--jars", strings.Join(jdbcDrivers, ","), "--driver-class-path", strings.Join(jdbcDrivers, ":"),
		"--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal")
	return "sc://127.0.0.1:" + connectPort + "/;token=" + token, err
}

// run starts one of Spark's programs, and waits until its log says that it is ready.
func (c *cluster) run(ready, program string, args ...string) error {
	log, err := os.CreateTemp(c.folder, "*.log")
	if err != nil {
		return err
	}
	command := exec.Command(filepath.Join(c.home, "bin", program), args...)
	command.Dir = c.folder
	command.Stdout, command.Stderr = log, log
	command.Env = append(os.Environ(), "SPARK_HOME="+c.home, "SPARK_CONF_DIR="+c.folder,
		"SPARK_LOCAL_DIRS="+filepath.Join(c.folder, "local"),
		"SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=127.0.0.1", "SPARK_SCALA_VERSION=2.13")
	if err := errors.Join(command.Start(), log.Close()); err != nil {
		return err
	}
	c.processes = append(c.processes, command)
	var text []byte
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		text, err = os.ReadFile(log.Name())
		if err != nil || bytes.Contains(text, []byte(ready)) {
			return err
		}
		if bytes.Contains(text, []byte(`Exception in thread "main"`)) {
			break
		}
	}
	return fmt.Errorf("%s did not start; its log ends:\n%s", program, text[max(len(text)-4000, 0):])
}

func freePorts(count int) (ports []string, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }() // each is held until all are chosen, so that they differ
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}
