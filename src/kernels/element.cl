// The type that moves ELEMENT_BYTES bytes, bit for bit.

#if ELEMENT_BYTES == 1
typedef uchar element;
#elif ELEMENT_BYTES == 2
typedef ushort element;
#elif ELEMENT_BYTES == 4
typedef uint element;
#elif ELEMENT_BYTES == 8
typedef ulong element;
#else
typedef uint4 element;
#endif
