package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
)

// A label stands before each group.
type label struct {
	Tag      [4]byte
	Sum      uint32 // of the pages and the metadata
	Rows     uint32
	Packed   uint32 // the size of the rows in the stream
	Pages    uint32 // in bytes
	Metadata uint32 // in bytes
}

const labelSize = 24

var (
	labelTag   = [4]byte{'r', 'o', 'w', 's'}
	errDamaged = errors.New("a group of rows is damaged")

	protocol thrift.CompactProtocol
)

type group struct {
	label
	offset int64 // of the label in the file
	start  int64 // of the rows in the stream
}

func (g group) pagesEnd() int64  { return g.offset + labelSize + int64(g.Pages) }
func (g group) fileEnd() int64   { return g.pagesEnd() + int64(g.Metadata) }
func (g group) streamEnd() int64 { return g.start + int64(g.Packed) }

// following returns a group that begins where g ends.
func (g group) following() group { return group{offset: g.fileEnd(), start: g.streamEnd()} }

// scratch is the memory that serves one group after another.
type scratch struct {
	values                   [][]byte // of each column
	compressed, body, packed []byte
}

// findGroups follows the labels for as long as they lead to whole groups.
func (f *File) findGroups() error {
	info, err := f.file.Stat()
	for err == nil {
		g := f.last().following()
		if g.offset+labelSize > info.Size() {
			break
		}
		err = binary.Read(io.NewSectionReader(f.file, g.offset, labelSize), binary.LittleEndian, &g.label)
		if g.Tag != labelTag || g.fileEnd() > info.Size() {
			break
		}
		f.groups = append(f.groups, g)
	}
	return err
}

// writeGroup moves f.rows to a new group.
func (f *File) writeGroup() error {
	s, g := &f.scratch, f.last().following()
	rows := s.split(f.rows, f.columns)
	s.body = slices.Grow(s.body[:0], labelSize+len(f.rows))[:labelSize]
	described := format.RowGroup{NumRows: int64(rows), FileOffset: g.offset + labelSize, Ordinal: int16(len(f.groups))}
	for i, c := range f.columns {
		page, err := s.appendPage(c, s.values[i], rows)
		if err != nil {
			return err
		}
		page.DataPageOffset += g.offset
		if i == 0 { // lets a reader pass over the groups whose steps it does not want
			page.Statistics = format.Statistics{MinValue: s.values[0][:8], MaxValue: s.values[0][8*(rows-1):]}
		}
		described.Columns = append(described.Columns, format.ColumnChunk{MetaData: page})
		described.TotalByteSize += page.TotalUncompressedSize
		described.TotalCompressedSize += page.TotalCompressedSize
	}
	metadata, err := thrift.Marshal(&protocol, &described)
	if err != nil {
		return err
	}
	s.body = append(s.body, metadata...)
	g.label = label{labelTag, crc32.ChecksumIEEE(s.body[labelSize:]), uint32(rows), uint32(len(f.rows)), uint32(described.TotalCompressedSize), uint32(len(metadata))}
	_, _ = binary.Encode(s.body, binary.LittleEndian, g.label) // it has room
	_, err = f.file.WriteAt(s.body, g.offset)
	f.groups, f.rows, f.stored = append(f.groups, g), f.rows[:0], -1
	return err
}

// appendPage adds a column's values to s.body, and describes them with an offset within that.
func (s *scratch) appendPage(c tabular.Column, values []byte, rows int) (format.ColumnMetaData, error) {
	if c.Kind == tabular.Bool {
		values = packBits(values)
	}
	s.compressed = s2.EncodeSnappy(s.compressed[:cap(s.compressed)], values)
	header, err := thrift.Marshal(&protocol, &format.PageHeader{
		Type:                 format.DataPage,
		UncompressedPageSize: int32(len(values)),
		CompressedPageSize:   int32(len(s.compressed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(rows), Encoding: format.Plain, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	offset := len(s.body)
	s.body = append(append(s.body, header...), s.compressed...)
	return format.ColumnMetaData{
		Type:                  physicalType(c),
		Encoding:              []format.Encoding{format.Plain},
		PathInSchema:          []string{c.Name},
		Codec:                 format.Snappy,
		NumValues:             int64(rows),
		TotalUncompressedSize: int64(len(header) + len(values)),
		TotalCompressedSize:   int64(len(s.body) - offset),
		DataPageOffset:        int64(offset),
	}, err
}

// readGroup returns the packed rows of g, which are valid until the next call.
func (f *File) readGroup(g group) ([]byte, error) {
	s, size := &f.scratch, int(g.fileEnd()-g.offset-labelSize)
	s.body = slices.Grow(s.body[:0], size)[:size]
	if _, err := f.file.ReadAt(s.body, g.offset+labelSize); err != nil {
		return nil, err
	}
	if crc32.ChecksumIEEE(s.body) != g.Sum {
		return nil, errDamaged
	}
	s.clear(len(f.columns))
	pages := bytes.NewBuffer(s.body)
	for i, c := range f.columns {
		var header format.PageHeader
		err := thrift.NewDecoder(protocol.NewReader(pages)).Decode(&header)
		if err == nil {
			s.values[i], err = s2.Decode(s.values[i][:cap(s.values[i])], pages.Next(max(int(header.CompressedPageSize), 0)))
		}
		if err != nil || header.DataPageHeader.V.NumValues != int32(g.Rows) {
			return nil, errDamaged
		}
		if c.Kind == tabular.Bool {
			s.values[i] = unpackBits(s.values[i])
		}
	}
	if !s.join(int(g.Rows), f.columns) || len(s.packed) != int(g.Packed) {
		return nil, errDamaged
	}
	return s.packed, nil
}
