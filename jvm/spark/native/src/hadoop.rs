//! A file's bytes, from the Scala class `FileBytes`.

use std::io;

use bitsieve_parquet::ByteSource;
use jni::objects::{GlobalRef, JObject};
use jni::{JNIEnv, JavaVM};

pub struct HadoopFile {
    vm: JavaVM,
    bytes: GlobalRef,
    size: u64,
}

impl HadoopFile {
    pub fn new(env: &JNIEnv, bytes: &JObject, size: u64) -> jni::errors::Result<Self> {
        Ok(Self { vm: env.get_java_vm()?, bytes: env.new_global_ref(bytes)?, size })
    }

    fn call_read(&self, offset: u64, into: &mut [u8]) -> jni::errors::Result<bool> {
        // The scan reads only on the thread that called it, which is the task's.
        let mut env = self.vm.get_env()?;
        let arguments = [offset as i64, into.as_mut_ptr() as i64, into.len() as i64].map(Into::into);
        env.call_method(&self.bytes, "read", "(JJJ)Z", &arguments)?.z()
    }
}

impl ByteSource for HadoopFile {
    fn size(&self) -> u64 {
        self.size
    }

    /// `FileBytes` reads ahead where the file is far, so the scan need not.
    fn is_local(&self) -> bool {
        true
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        // `FileBytes` keeps the exception, and throws it in the place of ours.
        let has_read = self.call_read(offset, into).map_err(io::Error::other)?;
        if has_read { Ok(()) } else { Err(io::Error::other("the stream failed")) }
    }
}
