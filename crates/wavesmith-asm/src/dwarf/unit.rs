//! The compilation unit that describes the assembly source itself.

use gimli::constants::*;

use super::appender::{ADDRESS_SIZE, Address, Appender};
use crate::assembler::Assembler;
use crate::section::Position;
use crate::symbols::SymbolId;

const PRODUCER: &str = concat!("wavesmith ", env!("CARGO_PKG_VERSION"));
const UNIT_CODE: u8 = 1;
const LABEL_CODE: u8 = 2;
const LABEL_ATTRIBUTES: [(DwAt, DwForm); 4] = [
    (DW_AT_name, DW_FORM_string),
    (DW_AT_decl_file, DW_FORM_data4),
    (DW_AT_decl_line, DW_FORM_data4),
    (DW_AT_low_pc, DW_FORM_addr),
];

pub struct Label {
    pub symbol: SymbolId,
    pub file: u32,
    pub line: u32,
    pub position: Position,
}

pub struct Unit<'a> {
    pub version: u8,
    pub name: &'a [u8],
    pub directory: &'a [u8],
    pub line_table: Address,
    /// The start and size of each section that has instructions. There is at least one.
    pub ranges: Vec<(Address, u64)>,
}

enum Value<'a> {
    Offset(Address),
    Address(Address),
    Text(&'a [u8]),
    Short(u16),
}

impl<'a> Unit<'a> {
    pub fn write(&self, assembler: &mut Assembler<'_>, labels: &[Label]) {
        let [mut info, mut abbreviations, mut index] =
            [".debug_info", ".debug_abbrev", ".debug_aranges"].map(|name| Appender::open(assembler, name));
        self.write_address_index(&mut index, info.here());
        let range_list = (self.ranges.len() > 1 && self.version >= 3).then(|| self.write_range_list(assembler));
        let attributes = self.attributes(range_list);

        let length = info.begin();
        self.write_header(&mut info, abbreviations.here());
        info.put(&[UNIT_CODE]);
        let forms: Vec<_> =
            attributes.iter().map(|(name, value)| (*name, self.write_value(&mut info, value))).collect();
        labels.iter().for_each(|label| write_label(&mut info, assembler, label));
        info.put(&[0]);
        info.end(length);

        write_abbreviation(&mut abbreviations, UNIT_CODE, DW_TAG_compile_unit, DW_CHILDREN_yes, &forms);
        write_abbreviation(&mut abbreviations, LABEL_CODE, DW_TAG_label, DW_CHILDREN_no, &LABEL_ATTRIBUTES);
        abbreviations.put(&[0]);
        [info, abbreviations, index].into_iter().for_each(|section| section.close(assembler));
    }

    fn attributes(&self, range_list: Option<Address>) -> Vec<(DwAt, Value<'a>)> {
        let mut attributes = vec![(DW_AT_stmt_list, Value::Offset(self.line_table))];
        if let Some(list) = range_list {
            attributes.push((DW_AT_ranges, Value::Offset(list)));
        } else {
            let (start, size) = self.ranges[0];
            let end = Address { offset: size, ..start };
            attributes.extend([(DW_AT_low_pc, Value::Address(start)), (DW_AT_high_pc, Value::Address(end))]);
        }
        attributes.push((DW_AT_name, Value::Text(self.name)));
        attributes.extend((!self.directory.is_empty()).then_some((DW_AT_comp_dir, Value::Text(self.directory))));
        attributes.push((DW_AT_producer, Value::Text(PRODUCER.as_bytes())));
        attributes.push((DW_AT_language, Value::Short(DW_LANG_Mips_Assembler.0)));
        attributes
    }

    fn write_header(&self, info: &mut Appender, abbreviations: Address) {
        info.put(&[self.version, 0]);
        if self.version >= 5 {
            info.put(&[DW_UT_compile.0, ADDRESS_SIZE]);
            info.offset(abbreviations);
        } else {
            info.offset(abbreviations);
            info.put(&[ADDRESS_SIZE]);
        }
    }

    /// Tells which form it took.
    fn write_value(&self, info: &mut Appender, value: &Value<'_>) -> DwForm {
        match *value {
            Value::Offset(target) => {
                info.offset(target);
                if self.version >= 4 { DW_FORM_sec_offset } else { DW_FORM_data4 }
            }
            Value::Address(target) => {
                info.address(target);
                DW_FORM_addr
            }
            Value::Text(text) => {
                info.string(text);
                DW_FORM_string
            }
            Value::Short(number) => {
                info.put(&number.to_le_bytes());
                DW_FORM_data2
            }
        }
    }

    fn write_address_index(&self, index: &mut Appender, unit: Address) {
        let length = index.begin();
        // This table has stayed at version 2.
        index.put(&[2, 0]);
        index.offset(unit);
        // No segments, then padding to the size of an entry.
        index.put(&[ADDRESS_SIZE, 0, 0, 0, 0, 0]);
        for &(start, size) in &self.ranges {
            index.address(start);
            index.put(&size.to_le_bytes());
        }
        index.put(&[0; 16]);
        index.end(length);
    }

    fn write_range_list(&self, assembler: &mut Assembler<'_>) -> Address {
        let mut list = Appender::open(assembler, if self.version >= 5 { ".debug_rnglists" } else { ".debug_ranges" });
        let first_entry =
            if self.version >= 5 { self.write_tagged_ranges(&mut list) } else { self.write_range_pairs(&mut list) };
        list.close(assembler);
        first_entry
    }

    fn write_tagged_ranges(&self, list: &mut Appender) -> Address {
        let length = list.begin();
        // No segments, and no table of offsets.
        list.put(&[self.version, 0, ADDRESS_SIZE, 0, 0, 0, 0, 0]);
        let first_entry = list.here();
        for &(start, size) in &self.ranges {
            list.put(&[DW_RLE_start_length.0]);
            list.address(start);
            list.unsigned(size);
        }
        list.put(&[DW_RLE_end_of_list.0]);
        list.end(length);
        first_entry
    }

    fn write_range_pairs(&self, list: &mut Appender) -> Address {
        let first_entry = list.here();
        for &(start, size) in &self.ranges {
            // One pair selects a base address, and the next is a range from it.
            list.put(&u64::MAX.to_le_bytes());
            list.address(start);
            list.put([0, size].map(u64::to_le_bytes).as_flattened());
        }
        list.put(&[0; 16]);
        first_entry
    }
}

fn write_label(info: &mut Appender, assembler: &Assembler<'_>, label: &Label) {
    let name = assembler.symbols.name(label.symbol);
    info.put(&[LABEL_CODE]);
    // LLVM takes a leading underscore for the prefix that some platforms give C names.
    info.string(name.trim_prefix(b"_"));
    info.put([label.file, label.line].map(u32::to_le_bytes).as_flattened());
    info.address(Address::of(assembler, label.position));
}

fn write_abbreviation(section: &mut Appender, code: u8, tag: DwTag, children: DwChildren, forms: &[(DwAt, DwForm)]) {
    section.put(&[code]);
    section.unsigned(tag.0);
    section.put(&[children.0]);
    for (name, form) in forms {
        section.unsigned(name.0);
        section.unsigned(form.0);
    }
    section.put(&[0, 0]);
}
