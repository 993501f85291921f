package parquet

import (
	"encoding/binary"
	"math/bits"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
)

// writeFooter gathers the metadata that follows each group, and writes it after the last.
func (f *File) writeFooter() error {
	footer := format.FileMetaData{
		Version:   1,
		CreatedBy: "colonnade",
		Schema:    []format.SchemaElement{{Name: "row", NumChildren: thrift.New(int32(len(f.columns)))}},
		RowGroups: make([]format.RowGroup, len(f.groups)),
	}
	for _, c := range f.columns {
		footer.Schema = append(footer.Schema, describe(c))
		footer.ColumnOrders = append(footer.ColumnOrders, format.ColumnOrder{Value: new(format.TypeDefinedOrder)})
	}
	for i, g := range f.groups {
		metadata := make([]byte, g.Metadata)
		if _, err := f.file.ReadAt(metadata, g.pagesEnd()); err != nil {
			return err
		}
		if err := thrift.Unmarshal(&protocol, metadata, &footer.RowGroups[i]); err != nil {
			return err
		}
		footer.NumRows += int64(g.Rows)
	}
	encoded, err := thrift.Marshal(&protocol, &footer)
	if err != nil {
		return err
	}
	f.tidy = false
	_, err = f.file.WriteAt(append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), magic...), f.last().fileEnd())
	return err
}

func physicalType(c tabular.Column) format.Type {
	switch width := Width(c); {
	case width == 0:
		return format.ByteArray
	case width == 1:
		return format.Boolean
	case c.Kind == tabular.Float && width == 4:
		return format.Float
	case c.Kind == tabular.Float:
		return format.Double
	case width == 4:
		return format.Int32
	}
	return format.Int64
}

// describe gives a column's meaning twice, since older readers know only the converted type.
func describe(c tabular.Column) format.SchemaElement {
	element := format.SchemaElement{Name: c.Name, Type: thrift.New(physicalType(c)), RepetitionType: thrift.New(format.Required)}
	switch c.Kind {
	case tabular.String, tabular.Marshaled:
		element.LogicalType.Value = new(format.StringType)
		element.ConvertedType = thrift.New(deprecated.UTF8)
	case tabular.Int, tabular.Uint:
		size, narrowest := bitsOf(c), deprecated.Uint8
		if c.Kind == tabular.Int {
			narrowest = deprecated.Int8
		}
		element.LogicalType.Value = &format.IntType{BitWidth: int8(size), IsSigned: c.Kind == tabular.Int}
		// The types of 8, 16, 32 and 64 bits are numbered in that order.
		element.ConvertedType = thrift.New(narrowest + deprecated.ConvertedType(bits.Len(uint(size/16))))
	}
	return element
}
