/* Device registers. */

static inline uint8_t mi_mmio_read8(uint64_t address) { return *(volatile uint8_t *)(uintptr_t)address; }

static inline uint16_t mi_mmio_read16(uint64_t address) { return *(volatile uint16_t *)(uintptr_t)address; }

static inline uint32_t mi_mmio_read32(uint64_t address) { return *(volatile uint32_t *)(uintptr_t)address; }

static inline void mi_mmio_write8(uint64_t address, uint8_t value) { *(volatile uint8_t *)(uintptr_t)address = value; }

static inline void mi_mmio_write16(uint64_t address, uint16_t value) {
    *(volatile uint16_t *)(uintptr_t)address = value;
}

static inline void mi_mmio_write32(uint64_t address, uint32_t value) {
    *(volatile uint32_t *)(uintptr_t)address = value;
}
