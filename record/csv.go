package record

import (
	"io"
	"os"
	"reflect"
	"unsafe"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
)

// WriteCSV writes a header and a line for each of rows, with the columns and cells that
// [Resource] would give, but no step. It is for a table that is already in memory.
func WriteCSV[Row any](dst io.Writer, rows []Row) error {
	row := reflect.TypeFor[Row]()
	columns, err := columnsOf(row)
	mustBeTable(row, err)
	e := encoder{buffer: csvHeader(columns), emit: func(lines []byte) error {
		_, err := dst.Write(lines)
		return err
	}}
	e.addArray(row, columns)
	// Safety: the array has len(rows) values of the type that addArray was given.
	e.arrays[0].first = unsafe.Pointer(unsafe.SliceData(rows))
	if err := e.encode(len(rows)); err != nil {
		return err
	}
	return e.flush()
}

func csvHeader(columns []tabular.Column) (line []byte) {
	for _, c := range columns {
		line = append(tabular.AppendName(line, c.Name), ',')
	}
	line[len(line)-1] = '\n'
	return line
}

// A csvFile is the simplest [stream]: its bytes are those of the file.
type csvFile struct {
	file *os.File
	size int64
}

func (f *csvFile) Contents() io.Reader { return io.NewSectionReader(f.file, 0, f.size) }

func (f *csvFile) Append(lines []byte) error {
	n, err := f.file.WriteAt(lines, f.size)
	f.size += int64(n)
	return err
}

func (f *csvFile) Truncate(size int64) error {
	if size == f.size {
		return nil
	}
	f.size = size
	return f.file.Truncate(size)
}

func (f *csvFile) Sync() error    { return f.file.Sync() }
func (f *csvFile) EndStep() error { return nil }
func (f *csvFile) Finish() error  { return nil }
func (f *csvFile) Close() error   { return nil }
