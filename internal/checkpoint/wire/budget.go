package wire

import "fmt"

// A Budget limits the memory that the values of one checkpoint may take. A few bytes
// of input can stand for a large value, since fields that are left out are zero.
// A nil Budget has no limit.
type Budget struct {
	Limit int64
	spent int64
}

// Spend accounts for n values of the given size, or returns an ErrTooLarge.
func (b *Budget) Spend(n, size int) error {
	if b == nil || size == 0 {
		return nil
	}
	if int64(n) > (b.Limit-b.spent)/int64(size) {
		return fmt.Errorf("%w: its values take more than %d bytes of memory (MemoryLimit sets the limit)", ErrTooLarge, b.Limit)
	}
	b.spent += int64(n) * int64(size)
	return nil
}
