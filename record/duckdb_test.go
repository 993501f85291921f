package record

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// duckdb returns the rows of a query, with every value as text.
func duckdb(t *testing.T, query string) (rows []map[string]string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "duckdb", "-init", os.DevNull, "-json", "-c", "SELECT COLUMNS(*)::VARCHAR FROM ("+query+")")
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", query, err, &complaints)
	}
	ok(t, json.Unmarshal(out, &rows))
	return rows
}

func needDuckDB(t *testing.T) {
	if testing.Short() {
		t.Skip("starts DuckDB")
	}
	if _, err := exec.LookPath("duckdb"); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal("duckdb is not on PATH: .ci/setup installs it")
		}
		t.Skip("duckdb is not on PATH: .ci/setup installs it")
	}
}

type everyKind struct {
	F64  float64
	F32  float32
	Text string
	Flag bool
	I    int
	I8   int8
	I16  int16
	I32  int32
	I64  int64
	U    uint
	U8   uint8
	U16  uint16
	U32  uint32
	U64  uint64
	Prey ecs.Entity
	Mood mood
}

func awkwardValues() (values []everyKind) {
	floats := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1, 0.1, 5e-324, 1e-45,
		math.MaxFloat32, math.MaxFloat64, 7.038531e-26, 1e15, 1<<53 + 2}
	texts := []string{"=1+1", "+1", "-1", "@A1", "'", "'=", "", " ", "a,b", `"`, "a\nb", "a\r\nb", "\t", "NULL", "007", `\`, "é漢🙂", "#"}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1500 {
		f := []float64{floats[i/3%len(floats)], math.Float64frombits(random.Uint64()), random.NormFloat64()}[i%3]
		n := []uint64{0, math.MaxUint64, 1 << 63, random.Uint64()}[i%4]
		values = append(values, everyKind{
			f, float32(f), texts[i%len(texts)], random.IntN(2) == 0, int(n), int8(n >> 56), int16(n >> 48), int32(n >> 32), int64(n),
			uint(n), uint8(n), uint16(n), uint32(n), n, ecs.Entity{}, mood(i % 3),
		})
	}
	return values
}

func TestDuckDBReadsBothFormatsBackToTheRecordedValues(t *testing.T) {
	needDuckDB(t)
	r := newRecorder(t)
	type bundle struct{ V everyKind }
	values := awkwardValues()
	ecs.BundleOf[bundle](r.world).SpawnFunc(len(values), func(i int, e ecs.Entity, b *bundle) {
		values[i].Prey = e
		b.V = values[i]
	})
	Entities[bundle](r, "all.csv", Every(2))
	Entities[bundle](r, "all.parquet", Every(2))
	ok(t, r.scheduler.Run(t.Context(), 3))
	ok(t, r.Close())

	// A CSV file has no types, so only those that cannot be guessed are given.
	const csv = `SELECT * REPLACE (regexp_replace(V_Text, '^''', '') AS V_Text, regexp_replace(V_Mood, '^''', '') AS V_Mood)
		FROM read_csv('all.csv', allow_quoted_nulls = false, types = {V_F32: FLOAT, V_U: UBIGINT, V_U64: UBIGINT})`
	for format, source := range map[string]string{"CSV": csv, "Parquet": "FROM 'all.parquet'"} {
		rows := duckdb(t, "SELECT * REPLACE (V_F32::DOUBLE AS V_F32) FROM ("+source+")")
		if len(rows) != 2*len(values) {
			t.Fatalf("%s has %d rows", format, len(rows))
		}
		for i, got := range rows {
			v := values[i%len(values)]
			want := map[string]string{"step": strconv.Itoa(i / len(values) * 2), "entity": v.Prey.String()}
			for field, value := range reflect.ValueOf(v).Fields() {
				name := "V_" + field.Name
				want[name] = fmt.Sprint(value)
				if value.CanFloat() {
					f, err := strconv.ParseFloat(strings.Replace(got[name], "-nan", "nan", 1), 64)
					ok(t, err)
					got[name], want[name] = fmt.Sprintf("%x", f), fmt.Sprintf("%x", value.Float())
				}
			}
			want["V_Mood"] = "-zz"[:1+v.Mood]
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("row %d of the %s file:\ngot  %q\nwant %q", i, format, got, want)
			}
		}
	}

	types := duckdb(t, "SELECT string_agg(column_type, ' ') AS types FROM (DESCRIBE FROM 'all.parquet')")[0]["types"]
	if want := "BIGINT VARCHAR DOUBLE FLOAT VARCHAR BOOLEAN BIGINT TINYINT SMALLINT INTEGER BIGINT " +
		"UBIGINT UTINYINT USMALLINT UINTEGER UBIGINT VARCHAR VARCHAR"; types != want {
		t.Errorf("the Parquet file's types are %s, want %s", types, want)
	}
}

func TestDuckDBReadsManyGroupsAndNone(t *testing.T) {
	needDuckDB(t)
	r := newRecorder(t)
	Entities[animal](r, "none.parquet")
	ok(t, r.scheduler.Step())
	ok(t, r.Close())
	h := newHerd(".", 1)
	ok(t, h.finishAt(100))

	// A condition on the step makes DuckDB use what the footer says of each group.
	got := duckdb(t, `WITH c AS (FROM read_csv('animals.csv', allow_quoted_nulls = false) WHERE step BETWEEN 20 AND 70),
			p AS (FROM 'animals.parquet' WHERE step BETWEEN 20 AND 70)
		SELECT (SELECT count(*) > 500 FROM p) AS many,
			(SELECT count(*) FROM ((FROM c EXCEPT ALL FROM p) UNION ALL (FROM p EXCEPT ALL FROM c))) AS differing,
			(SELECT count(DISTINCT row_group_id) > 20 FROM parquet_metadata('animals.parquet')) AS grouped,
			(SELECT count(*) FROM 'none.parquet') AS empty`)
	if want := (map[string]string{"many": "true", "differing": "0", "grouped": "true", "empty": "0"}); !reflect.DeepEqual(got[0], want) {
		t.Errorf("got %v, want %v", got[0], want)
	}
}
