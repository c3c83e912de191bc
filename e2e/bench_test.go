package e2e

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"decant/engine/diag"
	"decant/sources/database/dbtest"
)

// measure runs a shell command in the benchmark's folder, and returns its time and the peak memory of its largest process.
func measure(b *testing.B, script string, env []string) (seconds, megabytes float64) {
	b.Helper()
	command := exec.Command("bash", "-o", "pipefail", "-c", script)
	command.Dir, command.Env = benchFolder(), append(environment(benchFolder()), env...)
	start := time.Now()
	if out, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v: %s", script, err, out)
	}
	return time.Since(start).Seconds(), peakMegabytes(command)
}

// peakMegabytes returns the most memory that an ended command, or a process that it waited for, held.
func peakMegabytes(command *exec.Cmd) float64 {
	return float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// commands returns the command of decant, and of each peer that has the job and is on the PATH.
func (job benchJob) commands(recipe, feed string) map[string]string {
	format := cmp.Or(job.format, "csv")
	commands := map[string]string{"decant": "decant run " + recipe + " -o decant." + format}
	if job.duckdb != "" && exec.Command("duckdb", "--version").Run() == nil {
		commands["duckdb"] = fmt.Sprintf(`%sduckdb -c "COPY (%s) TO 'duckdb.%s'"`, feed, job.duckdb, format)
	}
	if job.polars != "" && exec.Command("python3", "-c", "import polars").Run() == nil {
		commands["polars"] = fmt.Sprintf(`%spython3 -c "import sys, polars as pl; %s.sink_%s('polars.%[3]s')"`, feed, job.polars, format)
	}
	if job.miller != "" && exec.Command("mlr", "--version").Run() == nil {
		commands["miller"] = "mlr --csv " + job.miller + " >miller.csv"
	}
	return commands
}

// loadVisits fills a table, and returns its database's URL and the pipe that feeds it to a peer.
func loadVisits(b *testing.B) (address, feed string) {
	b.Helper()
	address = dbtest.MariaDB(b).URL
	output := "output: {database: '${env:DB}', table: visits, mode: create, keys: [page]}"
	measure(b, "decant run "+writeRecipe(b, "source: {file: visits.csv}\n"+output), []string{"DB=" + address})
	server, _ := url.Parse(address)
	return address, fmt.Sprintf("mariadb --no-defaults --default-character-set=utf8mb4 -uroot -h%s -P%s --quick -B -e 'SELECT * FROM visits' %s | ",
		server.Hostname(), server.Port(), server.Path[1:])
}

// BenchmarkReplay runs each job in turns with the peers. It reports medians, and how many times as fast as the fastest peer decant is.
func BenchmarkReplay(b *testing.B) {
	for _, job := range benchJobs {
		b.Run(job.name, func(b *testing.B) {
			var address, feed string
			if strings.Contains(job.recipe, "database:") {
				address, feed = loadVisits(b)
			}
			commands, times, peak := job.commands(writeRecipe(b, job.recipe), feed), map[string][]float64{}, 0.0
			for b.Loop() {
				for _, name := range slices.Sorted(maps.Keys(commands)) {
					_ = os.Remove(filepath.Join(benchFolder(), name+"."+cmp.Or(job.format, "csv"))) // it is not there the first time
					seconds, megabytes := measure(b, commands[name], []string{"DB=" + address})
					times[name] = append(times[name], seconds)
					if name == "decant" {
						peak = max(peak, megabytes)
					}
				}
			}
			var peers []float64
			for name, seconds := range times {
				b.ReportMetric(median(seconds), name+"-s")
				if name != "decant" {
					peers = append(peers, median(seconds))
					expectAsManyLines(b, job, name)
				}
			}
			if peers != nil {
				b.ReportMetric(slices.Min(peers)/median(times["decant"]), "x-fastest-peer")
			}
			b.ReportMetric(peak, "decant-MB")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// expectAsManyLines guards against timing different jobs. The peers spell numbers and order groups in their own ways.
func expectAsManyLines(b *testing.B, job benchJob, peer string) {
	b.Helper()
	lines := func(name string) (count int) {
		file, err := os.Open(filepath.Join(benchFolder(), name+".csv"))
		if err != nil {
			b.Fatal(err)
		}
		defer file.Close() //nolint:errcheck // it is only read
		for reader := bufio.NewReaderSize(file, 1<<20); !errors.Is(err, io.EOF); count++ {
			_, err = reader.ReadSlice('\n')
		}
		return count
	}
	if job.format == "" && lines(peer) != lines("decant") {
		b.Errorf("%s wrote %d lines, and decant %d", peer, lines(peer), lines("decant"))
	}
}

// BenchmarkWorkbench times what a user waits for, in a pseudo-terminal. The first two count from launch.
func BenchmarkWorkbench(b *testing.B) {
	makeInputs(b, "visits.csv")
	rows, times := int(1_000_000**benchScale), map[string][]float64{}
	for b.Loop() {
		start := time.Now()
		lap := func(name string) { times[name] = append(times[name], time.Since(start).Seconds()*1000) }
		s := openScreen(b, b.TempDir(), filepath.Join(benchFolder(), "visits.csv")).shows("页面")
		lap("first-grid-ms")
		s.press("a", "unpivot", enter, enter).shows(diag.Count(12*rows, "row"), "exact")
		lap("exact-unpivot-ms")
		start = time.Now()
		s.press("G").shows(fmt.Sprint(rows-1, " 页面"))
		lap("last-row-ms")
		s.press("a", "filter", enter).shows("where")
		start = time.Now()
		s.press(ctrlU, "month > 11").shows("month > 11", "step 2 of 2")
		lap("key-in-form-ms")
		s.shows(diag.Count(rows, "row"), "exact")
		lap("exact-filter-ms")
		_, _ = s.command.Process.Signal(syscall.SIGTERM), s.exits()
		times["MB"] = append(times["MB"], peakMegabytes(s.command))
	}
	for name, values := range times {
		b.ReportMetric(median(values), name)
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkWorkbenchSteps times a step from the key that enables it to its exact grid, once the source has been read.
func BenchmarkWorkbenchSteps(b *testing.B) {
	for name, c := range map[string]struct{ step, shown string }{
		"group": {"group: {by: [buyer], aggregates: [{op: sum, column: price}]}", "× 2 columns"},
		"sort":  {"sort: {by: [{column: sale, descending: true}]}", fmt.Sprint(" ", int(2_000_000**benchScale)-1, " ")},
		"join":  {"join: {with: {file: buyers.csv}, keys: [buyer]}", "× 8 columns"},
	} {
		b.Run(name, func(b *testing.B) {
			recipe := writeRecipe(b, "source: {file: sales.csv}\nsteps:\n- disabled: true\n  "+c.step)
			var times []float64
			for b.Loop() {
				s := openScreen(b, b.TempDir(), filepath.Join(benchFolder(), recipe)).shows("× 6 columns", "exact")
				start := time.Now()
				s.press("x").shows(c.shown, "exact")
				times = append(times, time.Since(start).Seconds()*1000)
				_, _ = s.command.Process.Signal(syscall.SIGTERM), s.exits()
			}
			b.ReportMetric(median(times), "exact-ms")
			b.ReportMetric(0, "ns/op")
		})
	}
}
