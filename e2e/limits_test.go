package e2e

import (
	"os/exec"
	"strings"
	"testing"
)

// Each input goes on for ever, or would blow up, so the refusal has to come before the caps on processor time and memory.
func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	const caps = "ulimit -t 30; ulimit -d 2000000; " // seconds, and kilobytes
	for name, c := range map[string]struct{ feed, args, says string }{
		"a line":          {`yes a | tr -d '\n'`, "- --input-format csv", "limit of 256 MB"},
		"an open quote":   {`echo a,b; echo '1,"x'; yes`, "- --input-format csv", "stdin:2"},
		"a JSON string":   {`printf '{"a":"'; yes a | tr -d '\n'`, "- --input-format json", "limit of 256 MB"},
		"JSON depth":      {`yes '{"a":['`, "- --input-format json", "depth limit"},
		"columns":         {`seq -s, 20001; yes 1`, "- --input-format csv --header 1", "limit of 20,000"},
		"JSON keys":       {`seq 1e9 | sed 's/.*/{"k&":1}/'`, "- --input-format jsonl", "limit for columns"},
		"a pivot's keys":  {`echo id,v; seq 300000 | sed 's/$/,1/'`, "pivot.yaml", "20,000 columns"},
		"a recipe's size": {`yes '# more'`, "endless.yaml", "limit of 8 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := folderWith(t, "pivot.yaml", "version: 1\nsource: {file: '-'}\nsteps:\n- pivot: {key: id, value: v}\n")
			command := exec.Command("sh", "-c", caps+"ln -s /dev/stdin endless.yaml; { "+c.feed+"; } | decant run "+c.args+" -o out.csv")
			command.Dir, command.Env = folder, environment(folder)
			out, err := command.CombinedOutput()
			if status := command.ProcessState.ExitCode(); status != 1 && status != 2 || !strings.Contains(string(out), c.says) {
				t.Fatalf("%v: %.300s", err, out)
			}
		})
	}
}
