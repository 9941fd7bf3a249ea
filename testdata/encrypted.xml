<custom_local_disks_base_directory>{dir}/mnt/</custom_local_disks_base_directory>
<storage_configuration>
	<disks>
		<ssd><path>{dir}/mnt/ssd/</path></ssd>
		<sealed><type>encrypted</type><disk>ssd</disk><path>sealed/</path><key_hex>00112233445566778899aabbccddeeff</key_hex></sealed>
		<!-- The same folder after a change of key and algorithm. -->
		<rotated>
			<type>encrypted</type><disk>ssd</disk><path>sealed/</path><algorithm>AES_256_CTR</algorithm>
			<key_hex id="0">00112233445566778899aabbccddeeff</key_hex><key id="1">a second key, of 32 bytes in all</key><current_key_id>1</current_key_id>
		</rotated>
		<stubbed><type>object_storage</type><object_storage_type>local</object_storage_type><path>{dir}/mnt/bucket/</path></stubbed>
		<remote><type>encrypted</type><disk>stubbed</disk><path>remote/</path><key_hex>00112233445566778899aabbccddeeff</key_hex></remote>
	</disks>
	<policies>
		<tiered><volumes><hot><disk>default</disk></hot><cold><disk>remote</disk></cold></volumes></tiered>
	</policies>
</storage_configuration>
<backups><allowed_path>{dir}/backups</allowed_path><allowed_disk>sealed</allowed_disk></backups>
<encryption_codecs>
	<aes_128_gcm_siv><key_hex>00112233445566778899aabbccddeeff</key_hex></aes_128_gcm_siv>
	<aes_256_gcm_siv>
		<key id="7">the key of a column, in 32 bytes</key><current_key_id>7</current_key_id><nonce>twelve bytes</nonce>
	</aes_256_gcm_siv>
</encryption_codecs>
<!-- The embedded engine loads the codecs' keys only to decrypt an element of a file of functions. -->
<user_defined_executable_functions_config>{dir}/../config.xml</user_defined_executable_functions_config>
<abcd encrypted_by="AES_128_GCM_SIV">961F000000040000000000EEDDEF4F453CFE6457C4234BD7C09258BD651D85</abcd>
